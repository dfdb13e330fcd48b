#include "plan/builds/builtins.h"

#include "symbols/qualified.h"

static const char insertable[] =
	"memcpy memset memcmp memchr rawmemchr mempcpy bzero strlen strchr strcpy stpcpy strncpy "
	"sincos sincosf sincosl sqrt sqrtf cexp exp exp2 ldexp __ctype_b_loc __ctype_tolower_loc "
	"__ctype_toupper_loc __uflow __overflow __errno_location __tls_get_addr __cxa_atexit "
	"__cxa_guard_acquire __cxa_guard_release __gxx_personality_v0 fdelt";

static const char expandable[] =
	"strcmp strncmp strcasecmp strncasecmp strcat strncat strrchr strstr strspn strcspn "
	"strpbrk sprintf snprintf strnlen abs labs llabs ffs ffsl ffsll tolower toupper isalnum "
	"isalpha isascii isblank iscntrl isdigit isgraph islower isprint ispunct isspace isupper "
	"isxdigit htonl htons ntohl ntohs "
	"frexp modf copysign isnan isinf finite pthread_self pthread_equal __dynamic_cast";

static const char allocating[] = "malloc calloc realloc strdup strndup posix_memalign";

static const char storing[] =
	"memcpy memset mempcpy strcpy stpcpy strncpy strcat strncat sprintf snprintf";

static const struct {
	const char *name, *members;
} substitutes[] = {
	{ "printf or similar",
	  "printf puts putchar fprintf fputs fputc putc _IO_putc fwrite vprintf vfprintf" },
	{ "getc or similar", "getchar getc fgetc _IO_getc" },
	{ "strtol or similar", "atoi atol atoll strtol strtoll strtoq strtoimax" },
	{ "strtod or similar", "atof strtod" },
	{ "malloc or similar", "malloc calloc realloc" },
};

struct cg_span cg_unfortified(struct cg_span name)
{
	struct cg_span bare = name;
	return cg_take(&bare, "__") && (cg_take_end(&bare, "_chk") || cg_take_end(&bare, "_2"))
		       ? bare
		       : name;
}

enum cg_builtin cg_builtin_of(struct cg_span name, bool is_math)
{
	if (cg_is_one_of(name, insertable) || cg_is_one_of(cg_unfortified(name), insertable) ||
	    cg_starts_with(name, "_Unwind_"))
		return CG_BUILTIN_INSERTABLE;
	name = cg_unfortified(name);
	if (is_math || cg_is_one_of(name, expandable))
		return CG_BUILTIN_EXPANDABLE;
	if (cg_equals(name, "free") || cg_starts_with(name, "operator delete"))
		return CG_BUILTIN_RELEASES;
	return cg_is_one_of(name, allocating) || cg_starts_with(name, "operator new")
		       ? CG_BUILTIN_ALLOCATES
		       : CG_NO_BUILTIN;
}

bool cg_builtin_stores(struct cg_span name)
{
	return cg_is_one_of(cg_unfortified(name), storing);
}

/* Each << of a value leads to one of these. The manipulators that only set a flag are inlined. */
static bool writes_to_stream(struct cg_span name)
{
	return cg_is_standard_library(name) && cg_find(name, "ostream") != CG_NOT_FOUND &&
	       cg_is_one_of(cg_simple_name(name),
			    "operator<< __ostream_insert _M_insert put endl") &&
	       cg_find(name, "std::_Set") == CG_NOT_FOUND &&
	       cg_find(name, "std::ios_base& (*)") == CG_NOT_FOUND;
}

const char *cg_substitutes_of(struct cg_span name)
{
	for (size_t i = 0; i < CG_COUNT(substitutes); i++)
		if (cg_is_one_of(cg_unfortified(name), substitutes[i].members))
			return substitutes[i].name;
	if (cg_starts_with(name, "operator delete"))
		return "operator delete or similar";
	return writes_to_stream(name) ? "operator<< or similar" : NULL;
}

bool cg_is_compilers_glue(struct cg_span name)
{
	static const char *const starts[] = {
		"_GLOBAL__sub_I_",
		"_GLOBAL__I_",
		"__cxx_global_var_init",
		"__static_initialization_and_destruction_",
		"__cxx_global_array_dtor",
		"__tcf_",
		"non-virtual thunk to ",
		"virtual thunk to ",
		"TLS wrapper function for ",
		"TLS init function for ",
		"_sub_I_",
		"_sub_D_",
		"_GLOBAL__sub_D_",
	};
	for (size_t i = 0; i < CG_COUNT(starts); i++)
		if (cg_starts_with(name, starts[i]))
			return true;
	return cg_closure_member(name) != NULL;
}

const char *cg_closure_member(struct cg_span name)
{
	const struct cg_span simple = cg_simple_name(name);
	struct cg_span scope = cg_span_head(name, (size_t)(simple.at - name.at));
	const bool in_closure =
		cg_take_end(&scope, "}::") && cg_find(scope, "{lambda") != CG_NOT_FOUND;
	if (cg_starts_with(simple, "~$_") || (in_closure && cg_starts_with(simple, "~")))
		return "~";
	return cg_starts_with(simple, "$_") || (in_closure && !cg_starts_with(simple, "operator") &&
						!cg_starts_with(simple, "_FUN"))
		       ? "<lambda>"
		       : NULL;
}

bool cg_has_effects(struct cg_span name, bool is_math)
{
	static const char *const parts[] = { "mutex::", "condition_variable::", "thread::join",
					     "filesystem::" };
	if (!cg_is_standard_library(name) || cg_substitutes_of(name))
		return cg_builtin_of(name, is_math) == CG_NO_BUILTIN;
	const struct cg_span path = cg_span_head(name, strcspn(name.at, "<("));
	for (size_t i = 0; i < CG_COUNT(parts); i++)
		if (cg_find(path, parts[i]) != CG_NOT_FOUND)
			return cg_find(path, "path::") == CG_NOT_FOUND;
	return false;
}

bool cg_starts_panic(struct cg_span name)
{
	return cg_equals(name, "core::panicking::panic_fmt") ||
	       cg_equals(name, "std::panicking::begin_panic") ||
	       cg_starts_with(name, "std::panicking::begin_panic::<");
}
