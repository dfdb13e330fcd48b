#include "syscalls/descriptors.h"

#include "image.h"
#include "options.h"
#include "pin/pin_random.h"
#include "syscalls/changes.h"

enum {
	STANDARD_STREAMS = 3,
	CLOSE_RANGE_CLOEXEC = 4,
	MOST_LINKS = 40,
	/* In the option that passes descriptors on: the list of changes, in the first process or
	 * not. */
	FIRST_LIST = 'L',
	OTHER_LIST = 'l',
};

#define DELETED " (deleted)"

static const HChar *const standard_names[STANDARD_STREAMS] = { "stdin", "stdout", "stderr" };
static VgHashTable *descriptors;
static struct vg_stat executable;

/* Its first members are those of a VgHashNode. */
struct entry {
	struct entry *next;
	UWord fd;
	struct descriptor is;
};

static struct descriptor *entry_of(Int fd)
{
	struct entry *entry = VG_(HT_lookup)(descriptors, (UInt)fd);
	if (!entry) {
		entry = allocate(sizeof(*entry));
		entry->fd = (UInt)fd;
		VG_(HT_add_node)(descriptors, entry);
	}
	return &entry->is;
}

static void forget(struct descriptor *descriptor)
{
	VG_(free)(descriptor->name);
	*descriptor = (struct descriptor){ 0 };
}

static void copy(Int from, Int to)
{
	const struct descriptor *original = descriptor_of(from);
	struct descriptor *descriptor = entry_of(to);
	if (from == to)
		return;
	forget(descriptor);
	*descriptor = *original;
	descriptor->buffer = (struct buffer){ 0 };
	if (original->name)
		descriptor->name = VG_(strdup)(CG_TRACER_NAME, original->name);
}

static void make_standard(Int fd, UInt standard)
{
	struct vg_stat status;
	if (standard >= STANDARD_STREAMS || VG_(fstat)(fd, &status) != 0)
		return;
	*entry_of(fd) = (struct descriptor){
		.kind = STANDARD_STREAM,
		.name = VG_(strdup)(CG_TRACER_NAME, standard_names[standard]),
		.standard = standard,
		.has_offsets = VKI_S_ISREG(status.mode),
		.is_noise = is_random_device((UWord)fd),
		.is_random = is_random_device((UWord)fd),
	};
}

static Bool is_the_program(Int fd, const struct vg_stat *status)
{
	UChar head[32];
	if (status->dev != executable.dev || status->ino != executable.ino)
		return False;
	/* A script is its interpreter's input. */
	return read_at(fd, head, sizeof(head), 0) == sizeof(head) &&
	       is_native_elf(head, sizeof(head));
}

/* Another run may delete a file that this one has just opened, and must not take it away. */
static void inspect(Int fd, struct descriptor *descriptor, Bool was_just_named)
{
	struct vg_stat status;
	struct path path;
	if (VG_(fstat)(fd, &status) != 0)
		return;
	descriptor->kind = VKI_S_ISSOCK(status.mode) ? SOCKET : UNNAMED;
	descriptor->file_id = file_id(status.dev, status.ino);
	if (!path_of_descriptor(fd, &path) || (status.nlink == 0 && !was_just_named))
		return;
	HChar *deleted = status.nlink == 0 ? VG_(strstr)(path.text, DELETED) : NULL;
	if (deleted)
		*deleted = '\0';
	descriptor->has_offsets = VKI_S_ISREG(status.mode);
	descriptor->is_random = VKI_S_ISCHR(status.mode) && is_random_device((UWord)fd);
	descriptor->is_noise = is_the_program(fd, &status);
	if (is_noise_path(path.text) || VKI_S_ISDIR(status.mode))
		return;
	descriptor->kind = descriptor->has_offsets ? REGULAR_FILE : NAMED_STREAM;
	descriptor->name = VG_(strdup)(CG_TRACER_NAME, path.text);
}

struct descriptor *descriptor_of(Int fd)
{
	struct descriptor *descriptor = entry_of(fd);
	if (descriptor->kind == NOT_INSPECTED)
		inspect(fd, descriptor, False);
	return descriptor;
}

Int reopen(Int fd)
{
	HChar link[32];
	VG_(sprintf)(link, "/proc/self/fd/%d", fd);
	return VG_(fd_open)(link, VKI_O_RDONLY, 0);
}

/* The option is a list such as "0=0,1=1,5=1,": descriptor 5 is stdout too. */
void descriptors_init(void)
{
	descriptors = VG_(HT_construct)(CG_TRACER_NAME);
	VG_(stat)(VG_(args_the_exename), &executable);
	Int list = -1;
	Bool is_first = True;
	for (const HChar *next = options.streams ? options.streams : "0=0,1=1,2=2,"; *next;) {
		HChar *end;
		const Int fd = (Int)VG_(strtoll10)(next, &end);
		if (*end != '=' || !end[1] || end[2] != ',')
			break;
		if (end[1] == FIRST_LIST || end[1] == OTHER_LIST) {
			list = fd;
			is_first = end[1] == FIRST_LIST;
		} else {
			make_standard(fd, (UInt)(end[1] - '0'));
		}
		next = end + 3;
	}
	changes_init(list, is_first);
}

void descriptors_before_exec(void)
{
	XArray *list = new_array(sizeof(HChar));
	VG_(HT_ResetIter)(descriptors);
	for (const struct entry *entry; (entry = VG_(HT_Next)(descriptors));)
		if (entry->is.kind == STANDARD_STREAM &&
		    VG_(fcntl)((Int)entry->fd, VKI_F_GETFD, 0) == 0)
			VG_(xaprintf)(list, "%lu=%u,", entry->fd, entry->is.standard);
	VG_(xaprintf)
	(list, "%d=%c,", keep_changes_across_exec(True),
	 is_first_process() ? FIRST_LIST : OTHER_LIST);
	VG_(addToXA)(list, "");
	pass_text_option("--streams=", VG_(indexXA)(list, 0));
	VG_(deleteXA)(list);
}

/* /dev/stderr and /dev/fd/5 lead to such a path. */
static Int descriptor_named(const HChar *path)
{
	HChar own[32];
	VG_(sprintf)(own, "/proc/%d/fd", VG_(getpid)());
	const HChar *rest = path_within(path, own);
	HChar *end;
	const Long fd = rest && *rest ? VG_(strtoll10)(rest + 1, &end) : -1;
	return fd >= 0 && !*end ? (Int)fd : -1;
}

Int follow_links(struct path *path)
{
	Int fd;
	for (Int i = 0;
	     (fd = descriptor_named(path->text)) < 0 && i < MOST_LINKS && follow_link(path);)
		i++;
	return fd;
}

void descriptor_was_opened(Int fd, Int original, Bool is_for_writing)
{
	forget(entry_of(fd));
	if (original >= 0 && descriptor_of(original)->kind == STANDARD_STREAM)
		copy(original, fd);
	else if (is_for_writing)
		inspect(fd, entry_of(fd), original < 0);
}

static void close_range(UInt first, UInt last)
{
	VG_(HT_ResetIter)(descriptors);
	for (struct entry *entry; (entry = VG_(HT_Next)(descriptors));)
		if (entry->fd >= first && entry->fd <= last)
			forget(&entry->is);
}

void descriptors_after_syscall(UInt number, const UWord *arguments, Int result)
{
	const Int fd = (Int)arguments[0];
	if (number == __NR_close)
		forget(entry_of(fd));
	else if (number == __NR_close_range && !(arguments[2] & CLOSE_RANGE_CLOEXEC))
		close_range((UInt)arguments[0], (UInt)arguments[1]);
	else if (number == __NR_dup || number == __NR_dup2 || number == __NR_dup3 ||
		 (number == __NR_fcntl &&
		  (arguments[1] == VKI_F_DUPFD || arguments[1] == VKI_F_DUPFD_CLOEXEC)))
		copy(fd, result);
}
