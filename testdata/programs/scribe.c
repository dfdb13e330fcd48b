/* Reads and writes in many ways. The arguments are steps: a word, and what it needs. */
#define _GNU_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <locale.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static char **next;
static int out = STDOUT_FILENO;
static char name[] = "scratchXXXXXX";

/* A slash stands for a newline, and @ for a zero. */
static char *text(size_t *length)
{
	char *bytes = *next++;
	*length = strlen(bytes);
	for (size_t i = 0; i < *length; i++)
		bytes[i] = (char)(bytes[i] == '/' ? '\n' : bytes[i] == '@' ? '\0' : bytes[i]);
	return bytes;
}

static void *put(void *unused)
{
	size_t length;
	const char *bytes = text(&length);
	write(out, bytes, length);
	return unused;
}

static void put_in_pieces(void)
{
	size_t length;
	char *bytes = text(&length);
	writev(out, (struct iovec[]){ { bytes, 1 }, { bytes + 1, length - 1 } }, 2);
}

static void put_at(void)
{
	const off_t offset = strtol(*next++, NULL, 10);
	size_t length;
	const char *bytes = text(&length);
	pwrite(out, bytes, length, offset);
}

/* Megabytes of lines of 64 bytes, or with no newline at all. */
static void flood(int megabytes, char ending)
{
	static char block[1 << 20];
	for (size_t i = 0; i < sizeof(block); i++)
		block[i] = (char)(i % 64 == 63 ? ending : 'x');
	while (megabytes-- > 0)
		write(out, block, sizeof(block));
}

static void read_all(int fd)
{
	static char block[1 << 16];
	while (read(fd, block, sizeof(block)) > 0)
		continue;
}

static void missed(void)
{
}

static void look(void)
{
	if (access(*next++, R_OK) != 0)
		missed();
}

static void in_thread(void)
{
	pthread_t thread;
	pthread_create(&thread, NULL, put, NULL);
	pthread_join(thread, NULL);
}

static void in_child(void)
{
	if (fork() == 0) {
		put(NULL);
		_exit(0);
	}
	next++;
	wait(NULL);
}

static void map_out(void)
{
	ftruncate(out, 1);
	*(char *)mmap(NULL, 1, PROT_WRITE, MAP_SHARED, out, 0) = **next++;
}

static void *print(void *unused)
{
	size_t length;
	printf("%s%s", text(&length), "");
	return unused;
}

static void print_in_thread(void)
{
	pthread_t thread;
	pthread_create(&thread, NULL, print, NULL);
	pthread_join(thread, NULL);
}

static void list(void)
{
	DIR *folder = opendir(*next++);
	for (const struct dirent *entry; (entry = readdir(folder));)
		if (entry->d_name[0] != '.')
			puts(entry->d_name);
}

static struct stat status_of_next(void)
{
	struct stat status = { 0 };
	stat(*next++, &status);
	return status;
}

static void print_if_newer(void)
{
	const time_t first = status_of_next().st_mtime;
	puts(first > status_of_next().st_mtime ? "newer" : "older");
}

static void print_random(void)
{
	unsigned long number;
	getrandom(&number, sizeof(number), 0);
	printf("%lx\n", number);
}

static void print_circumstances(const char *program)
{
	char folder[4096];
	printf("%d: %s in %s\n", getpid(), program, getcwd(folder, sizeof(folder)));
	printf("%s has made %s\n", __FILE__, name);
}

static void create_by_pid(void)
{
	char path[32];
	sprintf(path, "log.%d", getpid());
	out = creat(path, 0666);
}

#define STEP(word) else if (strcmp(step, word) == 0)

int main(int argc, char **argv)
{
	(void)argc;
	for (next = argv + 1; *next;) {
		char *step = *next++;
		if (strcmp(step, "put") == 0)
			put(NULL);
		STEP("pieces") put_in_pieces();
		STEP("at") put_at();
		STEP("print") puts(*next++);
		STEP("lines") flood((int)strtol(*next++, NULL, 10), '\n');
		STEP("endless") flood((int)strtol(*next++, NULL, 10), ' ');
		STEP("thread") in_thread();
		STEP("child") in_child();
		STEP("create") out = open(*next++, O_RDWR | O_CREAT | O_TRUNC, 0666);
		STEP("append") out = open(*next++, O_WRONLY | O_CREAT | O_APPEND, 0666);
		STEP("temporary") out = mkstemp(name);
		STEP("rename") rename(name, *next++);
		STEP("unlink") unlink(name);
		STEP("map") map_out();
		STEP("copy") sendfile(out, open(*next++, O_RDONLY), NULL, 1 << 20);
		STEP("swap")(dup2(1, 9), dup2(2, 1), dup2(9, 2));
		STEP("exec")(next[-1] = argv[0], execv(argv[0], next - 1));
		STEP("read") read_all(open(*next++, O_RDONLY));
		STEP("reread") read_all(open(name, O_RDONLY));
		STEP("stdin") read_all(STDIN_FILENO);
		STEP("view")
		(void)mmap(NULL, 1, PROT_READ, MAP_PRIVATE, open(*next++, O_RDONLY), 0);
		STEP("look") look();
		STEP("getenv")(void) secure_getenv(*next++);
		STEP("setenv")(setenv(next[0], next[1], 1), next += 2);
		STEP("getopt")(void) getopt(1, argv, "a");
		STEP("locale")(void) setlocale(LC_ALL, "");
		STEP("newlocale")(void) newlocale(LC_CTYPE_MASK, "", NULL);
		STEP("load")(void) dlopen(*next++, RTLD_NOW);
		STEP("hang") pause();
		STEP("printf") print(NULL);
		STEP("thread-printf") print_in_thread();
		STEP("open") out = open(*next++, O_RDWR);
		STEP("mine") create_by_pid();
		STEP("remove") remove(*next++);
		STEP("mkdir") mkdir(*next++, 0777);
		STEP("move")(rename(next[0], next[1]), next += 2);
		STEP("symlink")(symlink(next[0], next[1]), next += 2);
		STEP("chmod") fchmod(out, (mode_t)strtol(*next++, NULL, 8));
		STEP("list") list();
		STEP("newer") print_if_newer();
		STEP("size") printf("%ld\n", (long)status_of_next().st_size);
		STEP("random") print_random();
		STEP("circumstances") print_circumstances(argv[0]);
	}
	return 0;
}
