#include "values/plans.h"

#include "options.h"
#include "schedule/turns.h"
#include "stream.h"

enum {
	NO_SIGPIPE = 0x4000
};

static Int channel = -1;
static OSet *planned_addresses, *objects_without_plans;

void plans_init(void)
{
	planned_addresses = VG_(OSetWord_Create)(VG_(malloc), CG_TRACER_NAME, VG_(free));
	objects_without_plans = VG_(OSetWord_Create)(VG_(malloc), CG_TRACER_NAME, VG_(free));
	channel = adopt_descriptor(options.plan_fd);
}

void stop_asking_for_plans(void)
{
	if (channel >= 0)
		VG_(close)(channel);
	channel = -1;
}

void keep_plans_across_exec(Bool keeps)
{
	if (options.values)
		keep_descriptor_across_exec("--plan-fd=", channel, keeps);
}

/* Returns 0 on failure. */
static SizeT use_channel(UWord number, UWord second, UWord third, UWord fourth)
{
	SysRes outcome;
	do {
		outcome = system_call(number, (UWord)channel, second, third, fourth);
	} while (sr_isError(outcome) && sr_Err(outcome) == VKI_EINTR);
	return sr_isError(outcome) ? 0 : sr_Res(outcome);
}

/* All processes share the socket. The kernel drops the lock of one that dies. */
static void set_lock(Short type)
{
	const struct file_lock lock = { .type = type };
	if (options.children)
		use_channel(__NR_fcntl, VKI_F_SETLKW, (UWord)&lock, 0);
}

/* NULL if nobody answers. */
static const struct cg_plan *ask(const HChar *path, Addr offset)
{
	static struct cg_plan_request question;
	static struct cg_plan answer;
	const SizeT path_bytes = VG_MIN(VG_(strlen)(path) + 1, sizeof(question.path));
	question.tag = (ULong)VG_(getpid)() << 32 | (UInt)(question.tag + 1);
	question.address = offset;
	VG_(memcpy)(question.path, path, path_bytes - 1);
	question.path[path_bytes - 1] = '\0';
	turns_await_cgdiff(True);
	set_lock(WRITE_LOCK);
	SizeT length = use_channel(__NR_sendto, (UWord)&question,
				   offsetof(struct cg_plan_request, path) + path_bytes, NO_SIGPIPE);
	for (answer.tag = 0; length > 0 && answer.tag != question.tag;)
		length = use_channel(__NR_read, (UWord)&answer, sizeof(answer), 0);
	set_lock(NO_LOCK);
	turns_await_cgdiff(False);
	if (length == offsetof(struct cg_plan, signature) + answer.signature_bytes &&
	    answer.argument_reads <= CG_MOST_READS && answer.result_reads <= CG_MOST_READS &&
	    answer.buffer_count <= CG_MOST_BUFFERS)
		return &answer;
	stop_asking_for_plans();
	return NULL;
}

static void add_once(OSet *set, UWord word)
{
	if (!VG_(OSetWord_Contains)(set, word))
		VG_(OSetWord_Insert)(set, word);
}

static void send_signature(const struct target *target, const void *signature, SizeT length)
{
	send_data(signature, length);
	send_record(CG_RECORD_SIGNATURE, target->id);
}

static Bool is_allocator(Addr address)
{
	static const HChar *const names[] = { "malloc",   "calloc", "realloc", "aligned_alloc",
					      "memalign", "mmap",   "mmap64",  "sbrk" };
	const HChar *name;
	if (VG_(get_fnname_if_entry)(VG_(current_DiEpoch)(), address, &name))
		for (SizeT i = 0; i < COUNT(names); i++)
			if (VG_STREQ(name, names[i]))
				return True;
	return False;
}

static void ask_for_plan(struct target *target, const HChar *path, Addr offset)
{
	/* CG_SIGNATURE_OF_OBJECT with an empty name, which stands for every object. */
	static const HChar unanswered[] = "\1\0was run with nobody to read its debug information";
	if (!path || VG_(OSetWord_Contains)(objects_without_plans, (UWord)path))
		return;
	const struct cg_plan *answer = channel >= 0 ? ask(path, offset) : NULL;
	if (!answer)
		send_signature(target, unanswered, sizeof(unanswered));
	else if (answer->signature_bytes > 0)
		send_signature(target, answer->signature, answer->signature_bytes);
	if (!answer || answer->kind == CG_PLAN_NONE_IN_OBJECT)
		add_once(objects_without_plans, (UWord)path);
	if (!answer || answer->kind != CG_PLAN_READ)
		return;
	const SizeT read_bytes =
		(answer->argument_reads + answer->result_reads) * sizeof(struct cg_read);
	target->plan = allocate(sizeof(struct plan) + read_bytes);
	*target->plan = (struct plan){ .delay = answer->delay,
				       .argument_reads = answer->argument_reads,
				       .result_reads = answer->result_reads,
				       .buffer_count = answer->buffer_count };
	VG_(memcpy)(target->plan->buffers, answer->buffers, sizeof(answer->buffers));
	VG_(memcpy)(target->plan->reads, answer->reads, read_bytes);
	add_once(planned_addresses, target->address);
	add_once(planned_addresses, target->address + answer->delay);
}

void plan_target(struct target *target, const HChar *path, Addr offset)
{
	VG_(free)(target->plan);
	target->plan = NULL;
	ask_for_plan(target, path, offset);
	if (!target->plan && is_allocator(target->address)) {
		target->plan = allocate(sizeof(struct plan));
		target->plan->allocates = True;
	}
}

Bool is_planned_address(Addr address)
{
	return VG_(OSetWord_Contains)(planned_addresses, address);
}
