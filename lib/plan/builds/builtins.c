#include "plan/builds/builtins.h"

#include "symbols/qualified.h"

static const char insertable[] =
	"memcpy memset memcmp memchr rawmemchr mempcpy bzero strlen strchr strcpy stpcpy strncpy "
	"sincos sincosf sincosl sqrt sqrtf cexp exp exp2 ldexp __ctype_b_loc __ctype_tolower_loc "
	"__ctype_toupper_loc __uflow __overflow __errno_location __tls_get_addr __cxa_atexit "
	"__cxa_guard_acquire __cxa_guard_release _Unwind_Resume fdelt";

static const char expandable[] =
	"strcmp strncmp strcasecmp strncasecmp strcat strncat strrchr strstr strspn strcspn "
	"strpbrk sprintf snprintf strnlen abs labs llabs ffs ffsl ffsll tolower toupper isalnum "
	"isalpha isascii isblank iscntrl isdigit isgraph islower isprint ispunct isspace isupper "
	"isxdigit htonl htons ntohl ntohs "
	"frexp modf copysign isnan isinf finite pthread_self pthread_equal __dynamic_cast";

static const char allocating[] = "malloc calloc realloc strdup strndup";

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
	if (cg_is_one_of(name, insertable) || cg_is_one_of(cg_unfortified(name), insertable))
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
		"_GLOBAL__sub_I_",           "_GLOBAL__I_",
		"__cxx_global_var_init",     "__static_initialization_and_destruction_",
		"__cxx_global_array_dtor",   "__tcf_",
		"non-virtual thunk to ",     "virtual thunk to ",
		"TLS wrapper function for ", "TLS init function for ",
	};
	for (size_t i = 0; i < CG_COUNT(starts); i++)
		if (cg_starts_with(name, starts[i]))
			return true;
	return false;
}
