/* Reads app.conf if there is one. With an argument, it also uses names that no two runs share. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static void use_defaults(void)
{
}

static void parse_byte(void)
{
}

static void load_config(void)
{
	char text[256];
	const int fd = open("app.conf", O_RDONLY);
	if (fd < 0) {
		use_defaults();
		return;
	}
	for (ssize_t left = read(fd, text, sizeof(text)); left > 0; left--)
		parse_byte();
	close(fd);
}

static void use_passing_names(void)
{
	char scratch[] = "scratch-XXXXXX", status[64];
	close(mkstemp(scratch));
	rename(scratch, "kept), odd\nname");
	snprintf(status, sizeof(status), "/proc/%d/status", (int)getpid());
	close(open(status, O_RDONLY));
}

int main(int argc, char **argv)
{
	(void)argv;
	/* The result changes no call. */
	(void)!access("optional.conf", R_OK);
	load_config();
	if (argc > 1)
		use_passing_names();
	return 0;
}
