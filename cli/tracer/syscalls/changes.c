#include "syscalls/changes.h"

#include "stream.h"
#include "syscalls/file_names.h"
#include "syscalls/notes.h"

enum {
	LONGEST_LIST = 64 << 20, /* In bytes. */
	MOST_PATHS = 1 << 19,
	PART_BYTES = 16 << 20,  /* Of a larger file that was there, only the written parts count. */
	MOST_CONTENT = 1 << 30, /* Of one file. */
	AT_SYMLINK_NOFOLLOW = 0x100,
	SEEK_DATA = 3,
	SEEK_HOLE = 4,
	RLIMIT_FSIZE = 1,
	ENXIO = 6,
	PERMISSIONS = 07777,
	/* The list's own permissions tell the processes that the first has ended. */
	MODE_AFTER_END = 0400,
};

struct status {
	enum cg_file_type type;
	UInt mode;
	ULong id, size, time_ns;
};

/* As the list has it, before the path. */
struct change {
	struct status before;
	ULong start, end; /* Of the bytes that were written; `end` is 0 if none were. */
	SizeT path_bytes;
};

/* Its first members are those of a VgHashNode. */
struct touched {
	struct touched *next;
	UWord hash;
	struct change change;
	HChar path[];
};

static Int list_fd = -1;
static Bool is_first;
static UInt first_umask;
static VgHashTable *own; /* What this process has put on the list. */

static Long call(UWord number, RegWord a, RegWord b, RegWord c, RegWord d)
{
	const SysRes result = system_call(number, a, b, c, d);
	return sr_isError(result) ? -(Long)sr_Err(result) : (Long)sr_Res(result);
}

ULong file_id(ULong device, ULong inode)
{
	return hash_bytes(device, &inode, sizeof(inode));
}

static struct status status_of(const HChar *path)
{
	struct vki_stat got;
	if (call(__NR_newfstatat, (RegWord)VKI_AT_FDCWD, (RegWord)path, (RegWord)&got,
		 AT_SYMLINK_NOFOLLOW) < 0)
		return (struct status){ 0 };
	return (struct status){ VKI_S_ISREG(got.st_mode)   ? CG_FILE_REGULAR
				: VKI_S_ISDIR(got.st_mode) ? CG_FILE_FOLDER
				: VKI_S_ISLNK(got.st_mode) ? CG_FILE_LINK
							   : CG_FILE_SPECIAL,
				got.st_mode & PERMISSIONS, file_id(got.st_dev, got.st_ino),
				(ULong)got.st_size,
				(ULong)got.st_mtime * 1000000000ULL + got.st_mtime_nsec };
}

static void in_child(ThreadId tid)
{
	(void)tid;
	is_first = False;
}

void changes_init(Int list, Bool is_first_process)
{
	if (list < 0)
		list = (Int)call(__NR_memfd_create, (RegWord)CG_TRACER_NAME, 0, 0, 0);
	if (list >= 0 && VG_(fcntl)(list, VKI_F_SETFL, VKI_O_APPEND) == 0)
		list_fd = VG_(safe_fd)(list);
	is_first = is_first_process;
	first_umask = (UInt)call(__NR_umask, 0, 0, 0, 0);
	call(__NR_umask, first_umask, 0, 0, 0);
	own = VG_(HT_construct)(CG_TRACER_NAME);
	VG_(atfork)(NULL, NULL, in_child);
}

Int keep_changes_across_exec(Bool keeps)
{
	VG_(fcntl)(list_fd, VKI_F_SETFD, keeps ? 0 : VKI_FD_CLOEXEC);
	return list_fd;
}

Bool is_first_process(void)
{
	return is_first;
}

static void send_overflow(void)
{
	send_note(CG_RECORD_OUTPUT, CG_TRANSFER_UNSEEN, "", CG_UNSEEN_TOO_MANY, "");
}

/* Beyond the program's limit on the size of files, the write would raise a signal. */
static void add_to_list(const struct touched *touched)
{
	const Int length = (Int)(sizeof(touched->change) + touched->change.path_bytes);
	struct vki_rlimit64 limit = { 0 };
	struct vg_stat list;
	call(__NR_prlimit64, 0, RLIMIT_FSIZE, 0, (RegWord)&limit);
	if (VG_(fstat)(list_fd, &list) != 0 ||
	    (ULong)(list.size + length) > VG_MIN(limit.rlim_cur, LONGEST_LIST) ||
	    VG_(write)(list_fd, &touched->change, length) != length)
		send_overflow();
}

static UWord hash_of(const HChar *path)
{
	return hash_bytes(0, path, VG_(strlen)(path));
}

/* NULL if the table is full. */
static struct touched *add_path(VgHashTable *table, const HChar *path, struct status before)
{
	const SizeT bytes = VG_(strlen)(path) + 1;
	if (VG_(HT_count_nodes)(table) == MOST_PATHS) {
		send_overflow();
		return NULL;
	}
	struct touched *touched = allocate(sizeof(*touched) + bytes);
	touched->hash = hash_of(path);
	touched->change = (struct change){ before, END_OF_FILE, 0, bytes };
	VG_(strcpy)(touched->path, path);
	VG_(HT_add_node)(table, touched);
	return touched;
}

static struct touched *touch(const HChar *path)
{
	if (!path || is_noise_path(path))
		return NULL;
	struct touched *touched = VG_(HT_lookup)(own, hash_of(path));
	if (!touched && (touched = add_path(own, path, status_of(path)))) {
		add_to_list(touched);
		send_path_use(path, CG_PATH_TOUCHED);
	}
	return touched;
}

void note_touch(const HChar *path)
{
	touch(path);
}

/* Returns whether it grew. */
static Bool widen(struct change *change, ULong start, ULong end)
{
	const Bool grows = start < change->start || end > change->end;
	change->start = VG_MIN(change->start, start);
	change->end = VG_MAX(change->end, end);
	return grows;
}

void note_change(const HChar *path, ULong start, ULong end)
{
	struct touched *touched = touch(path);
	if (touched && widen(&touched->change, start, end - end % PART_BYTES + PART_BYTES))
		add_to_list(touched);
}

/* The paths of all processes, in the order in which they were first touched. */
struct merged {
	VgHashTable *table;
	XArray *in_order; /* Of struct touched *. */
};

static struct touched *merge(struct merged *merged, const HChar *path, struct status before)
{
	struct touched *touched = VG_(HT_lookup)(merged->table, hash_of(path));
	if (!touched && (touched = add_path(merged->table, path, before)))
		VG_(addToXA)(merged->in_order, &touched);
	return touched;
}

static void read_list(struct merged *merged)
{
	struct {
		struct change change;
		struct path path;
	} entry;
	for (Long at = 0; read_at(list_fd, &entry, sizeof(entry), at) > (Long)sizeof(entry.change);
	     at += (Long)(sizeof(entry.change) + entry.change.path_bytes)) {
		if (!is_first && !VG_(HT_lookup)(own, hash_of(entry.path.text)))
			continue;
		struct touched *touched = merge(merged, entry.path.text, entry.change.before);
		if (touched)
			widen(&touched->change, entry.change.start, entry.change.end);
	}
}

/* A folder that was renamed has brought along all that is in it. */
static void merge_entries(struct merged *merged, const HChar *folder)
{
	const Int fd = VG_(fd_open)(folder, VKI_O_RDONLY, 0);
	ULong entries[512];
	struct path path;
	for (Long got;
	     (got = call(__NR_getdents64, (RegWord)fd, (RegWord)entries, sizeof(entries), 0)) > 0;)
		for (const HChar *at = (HChar *)entries, *end = at + got, *name;
		     (name = take_entry_name(&at, end));) {
			VG_(snprintf)(path.text, sizeof(path.text), "%s/%s", folder, name);
			struct touched *touched = merge(merged, path.text, (struct status){ 0 });
			if (touched)
				widen(&touched->change, 0, END_OF_FILE);
		}
	if (fd >= 0)
		VG_(close)(fd);
}

static void send_unkept(const HChar *path, enum cg_unseen reason)
{
	send_transfer(CG_RECORD_OUTPUT, CG_TRANSFER_UNSEEN, path, reason, "", 0);
}

/* Offsets count from `origin`. The holes of a sparse file are left out. */
static void send_content(const HChar *path, Int fd, Long origin, Long start, Long end)
{
	static UChar bytes[16 * CG_TRANSFER_MAX_BYTES];
	for (Long at = start, data_end = 0, sent = 0, got; at < end; at += got, sent += got) {
		if (at >= data_end) {
			const Long data = call(__NR_lseek, (RegWord)fd, (RegWord)at, SEEK_DATA, 0);
			if (data == -ENXIO || data >= end)
				return;
			at = VG_MAX(at, data);
			data_end = call(__NR_lseek, (RegWord)fd, (RegWord)at, SEEK_HOLE, 0);
			data_end = data_end > at ? VG_MIN(data_end, end) : end;
		}
		if (sent + data_end - at > MOST_CONTENT)
			return send_unkept(path, CG_UNSEEN_TOO_LARGE);
		got = read_at(fd, bytes, VG_MIN(sizeof(bytes), (SizeT)(data_end - at)), at);
		if (got <= 0)
			return send_unkept(path, CG_UNSEEN_UNREADABLE);
		for (Long done = 0; done < got; done += CG_TRANSFER_MAX_BYTES)
			send_transfer(CG_RECORD_OUTPUT, CG_TRANSFER_BYTES, path,
				      (ULong)(at + done - origin), bytes + done,
				      (SizeT)VG_MIN(got - done, CG_TRANSFER_MAX_BYTES));
	}
}

/* How the run has changed a path, as cg_state_flag bits. */
static UInt compare_states(const struct change *change, struct status now)
{
	const struct status before = change->before;
	const Bool is_new =
		now.type != before.type || (now.id != before.id && now.type != CG_FILE_FOLDER);
	UInt flags = is_new || now.mode != before.mode ? CG_STATE_HAS_NEW_MODE : 0;
	if (before.type == CG_FILE_REGULAR && before.size > 0)
		flags |= CG_STATE_HAD_CONTENT;
	if (is_new || now.type != CG_FILE_REGULAR)
		return flags | (is_new || (now.type == CG_FILE_LINK && change->end > 0)
					? CG_STATE_IS_CHANGED
					: 0);
	/* With no write on record, it was changed by means that the tracer does not see, or not at
	 * all. */
	const Bool keeps_old_bytes =
		change->end > 0 ? change->start >= before.size && now.size >= before.size
				: now.size == before.size && now.time_ns == before.time_ns;
	if (keeps_old_bytes)
		return flags | (before.size > 0 ? CG_STATE_IS_ADDED_TO : 0) |
		       (now.size > before.size ? CG_STATE_IS_CHANGED : 0);
	return flags | CG_STATE_IS_CHANGED |
	       (change->end > 0 && (change->start >= PART_BYTES || change->end < now.size)
			? CG_STATE_IS_PARTIAL
			: 0);
}

/* A file that was written in place, and never emptied, may still show some of its old bytes. */
static UInt uses_of_changed(const struct change *change, struct status now, UInt flags)
{
	const UInt wanted = CG_STATE_IS_CHANGED | CG_STATE_HAD_CONTENT;
	const Bool is_mixed = (flags & (wanted | CG_STATE_IS_ADDED_TO)) == wanted &&
			      now.id == change->before.id &&
			      (change->start > 0 || change->end < END_OF_FILE);
	return CG_PATH_LEFT_CHANGED | (is_mixed ? CG_PATH_SEEN | CG_PATH_READ : 0) |
	       (now.type != change->before.type ? CG_PATH_LEFT_MADE_OR_REMOVED : 0);
}

static void send_state(const struct touched *touched, struct status now)
{
	const struct change *change = &touched->change;
	const UInt flags = compare_states(change, now);
	/* What went into a FIFO or a terminal has been sent as it passed. */
	if (now.type == CG_FILE_SPECIAL && flags == 0)
		return;
	const ULong origin = flags & CG_STATE_IS_ADDED_TO ? change->before.size : 0;
	const Bool has_content = now.type == CG_FILE_REGULAR || now.type == CG_FILE_LINK;
	const ULong state[CG_STATE_FIELDS] = {
		[CG_STATE_TYPE] = now.type, [CG_STATE_FLAGS] = flags,
		[CG_STATE_MODE] = now.mode, [CG_STATE_UMASK] = first_umask,
		[CG_STATE_START] = origin,  [CG_STATE_SIZE] = has_content ? now.size - origin : 0,
	};
	if (flags & (CG_STATE_IS_CHANGED | CG_STATE_HAS_NEW_MODE))
		send_path_use(touched->path, uses_of_changed(change, now, flags));
	send_transfer(CG_RECORD_OUTPUT, CG_TRANSFER_STATE, touched->path, now.id, state,
		      sizeof(state));
	if (!is_kept(CG_RECORD_OUTPUT) || state[CG_STATE_SIZE] == 0)
		return;
	if (now.type == CG_FILE_LINK) {
		HChar target[CG_TRANSFER_MAX_BYTES];
		const SSizeT length = VG_(readlink)(touched->path, target, sizeof(target));
		send_transfer(CG_RECORD_OUTPUT, CG_TRANSFER_BYTES, touched->path, 0, target,
			      (SizeT)VG_MAX(length, 0));
		return;
	}
	const Int fd = VG_(fd_open)(touched->path, VKI_O_RDONLY | VKI_O_NONBLOCK | O_NOFOLLOW, 0);
	const Bool is_partial = (flags & CG_STATE_IS_PARTIAL) != 0;
	if (fd < 0)
		return send_unkept(touched->path, CG_UNSEEN_UNREADABLE);
	send_content(touched->path, fd, (Long)origin,
		     (Long)(is_partial ? change->start - change->start % PART_BYTES : origin),
		     (Long)(is_partial ? VG_MIN(change->end, now.size) : now.size));
	VG_(close)(fd);
}

/* The first process speaks for all. One that outlives it adds what it has touched itself. */
void send_final_states(void)
{
	struct vg_stat list;
	if (is_first)
		call(__NR_fchmod, (RegWord)list_fd, MODE_AFTER_END, 0, 0);
	if (!stream_is_open() || VG_(fstat)(list_fd, &list) != 0 ||
	    (!is_first && (list.mode & PERMISSIONS) != MODE_AFTER_END))
		return;
	/* One process at a time, so that the latest state comes last. The lock ends with the
	 * process. */
	const struct file_lock lock = { .type = WRITE_LOCK };
	VG_(fcntl)(list_fd, VKI_F_SETLKW, (Addr)&lock);
	struct merged merged = { VG_(HT_construct)(CG_TRACER_NAME),
				 new_array(sizeof(struct touched *)) };
	read_list(&merged);
	for (Word i = 0; i < VG_(sizeXA)(merged.in_order); i++) {
		const struct touched *touched =
			*(struct touched **)VG_(indexXA)(merged.in_order, i);
		const struct status now = status_of(touched->path);
		if (now.type == CG_FILE_FOLDER && touched->change.end > 0)
			merge_entries(&merged, touched->path);
		send_state(touched, now);
	}
	send_transfer(CG_RECORD_OUTPUT, CG_TRANSFER_STATE, "", 0, "", 0);
}
