#include "trace/syscall.h"

#include <inttypes.h>
#include <stdio.h>

struct cg_span cg_syscall_name(struct cg_span call)
{
	return cg_span_head(call, CG_MIN(cg_find(call, "("), call.length));
}

const char *cg_syscall_verb(struct cg_span call)
{
	const struct cg_span name = cg_syscall_name(call);
	if (cg_is_one_of(name, "read readv pread64 preadv preadv2 recv recvfrom recvmsg getdents "
			       "getdents64 getrandom msgrcv mq_timedreceive process_vm_readv"))
		return "read";
	if (cg_is_one_of(name,
			 "write writev pwrite64 pwritev pwritev2 send sendto sendmsg sendfile "
			 "sendfile64 splice vmsplice copy_file_range process_vm_writev"))
		return "wrote";
	return NULL;
}

bool cg_syscall_add(struct cg_symbols *symbols, struct cg_span call, int64_t result, uint32_t *id,
		    struct cgdiff_error *err)
{
	const int64_t outcome = result < 0 || cg_syscall_verb(call) ? result : 0;
	return cg_symbols_add(symbols, call, cg_span_of(CG_SYSCALL_OBJECT), (uint64_t)outcome, id,
			      err);
}

bool cg_syscall_is_housekeeping(const struct cg_symbol *symbol)
{
	const struct cg_span name = cg_span_of(symbol->name);
	return cg_is_one_of(name, "futex futex_time64 sched_yield") ||
	       (cg_syscall_outcome(symbol) == 0 &&
		cg_is_one_of(name, "brk mmap mmap2 mremap munmap mprotect madvise"));
}

struct cgdiff_number cg_syscall_error(int64_t outcome)
{
	static const char *const names[] = {
		NULL,
		"EPERM",
		"ENOENT",
		"ESRCH",
		"EINTR",
		"EIO",
		"ENXIO",
		"E2BIG",
		"ENOEXEC",
		"EBADF",
		"ECHILD",
		"EAGAIN",
		"ENOMEM",
		"EACCES",
		"EFAULT",
		"ENOTBLK",
		"EBUSY",
		"EEXIST",
		"EXDEV",
		"ENODEV",
		"ENOTDIR",
		"EISDIR",
		"EINVAL",
		"ENFILE",
		"EMFILE",
		"ENOTTY",
		"ETXTBSY",
		"EFBIG",
		"ENOSPC",
		"ESPIPE",
		"EROFS",
		"EMLINK",
		"EPIPE",
		"EDOM",
		"ERANGE",
		"EDEADLK",
		"ENAMETOOLONG",
		"ENOLCK",
		"ENOSYS",
		"ENOTEMPTY",
		"ELOOP",
		NULL,
		"ENOMSG",
		"EIDRM",
		"ECHRNG",
		"EL2NSYNC",
		"EL3HLT",
		"EL3RST",
		"ELNRNG",
		"EUNATCH",
		"ENOCSI",
		"EL2HLT",
		"EBADE",
		"EBADR",
		"EXFULL",
		"ENOANO",
		"EBADRQC",
		"EBADSLT",
		NULL,
		"EBFONT",
		"ENOSTR",
		"ENODATA",
		"ETIME",
		"ENOSR",
		"ENONET",
		"ENOPKG",
		"EREMOTE",
		"ENOLINK",
		"EADV",
		"ESRMNT",
		"ECOMM",
		"EPROTO",
		"EMULTIHOP",
		"EDOTDOT",
		"EBADMSG",
		"EOVERFLOW",
		"ENOTUNIQ",
		"EBADFD",
		"EREMCHG",
		"ELIBACC",
		"ELIBBAD",
		"ELIBSCN",
		"ELIBMAX",
		"ELIBEXEC",
		"EILSEQ",
		"ERESTART",
		"ESTRPIPE",
		"EUSERS",
		"ENOTSOCK",
		"EDESTADDRREQ",
		"EMSGSIZE",
		"EPROTOTYPE",
		"ENOPROTOOPT",
		"EPROTONOSUPPORT",
		"ESOCKTNOSUPPORT",
		"EOPNOTSUPP",
		"EPFNOSUPPORT",
		"EAFNOSUPPORT",
		"EADDRINUSE",
		"EADDRNOTAVAIL",
		"ENETDOWN",
		"ENETUNREACH",
		"ENETRESET",
		"ECONNABORTED",
		"ECONNRESET",
		"ENOBUFS",
		"EISCONN",
		"ENOTCONN",
		"ESHUTDOWN",
		"ETOOMANYREFS",
		"ETIMEDOUT",
		"ECONNREFUSED",
		"EHOSTDOWN",
		"EHOSTUNREACH",
		"EALREADY",
		"EINPROGRESS",
		"ESTALE",
		"EUCLEAN",
		"ENOTNAM",
		"ENAVAIL",
		"EISNAM",
		"EREMOTEIO",
		"EDQUOT",
		"ENOMEDIUM",
		"EMEDIUMTYPE",
		"ECANCELED",
	};
	const uint64_t number = -(uint64_t)outcome;
	struct cgdiff_number error;
	if (number < CG_COUNT(names) && names[number])
		snprintf(error.text, sizeof(error.text), "%s", names[number]);
	else
		snprintf(error.text, sizeof(error.text), "error %" PRIu64, number);
	return error;
}

struct cgdiff_number cg_syscall_result(const struct cg_symbol *symbol)
{
	const int64_t outcome = cg_syscall_outcome(symbol);
	struct cgdiff_number result = { "" };
	if (outcome < 0)
		snprintf(result.text, sizeof(result.text), " = %.27s",
			 outcome == CG_NO_RESULT ? "?" : cg_syscall_error(outcome).text);
	else if (cg_syscall_verb(cg_span_of(symbol->name)))
		snprintf(result.text, sizeof(result.text), " = %" PRId64, outcome);
	return result;
}
