#include "symbols/normalise.h"

#include <inttypes.h>

#include "trace/syscall.h"
#include "wire/protocol.h"

static const char runtime_libraries[] =
	"libc libm libmvec libpthread libdl librt libanl libresolv libnsl libnss_files "
	"libnss_dns libgcc_s libatomic libstdc++ libc++ libc++abi libunwind";

/* What other compilers, and OpenMP, link a program with. */
static const char support_libraries[] =
	"libgomp libomp libomp5 libiomp5 libomptarget libcilkrts libubsan libquadmath libgfortran "
	"libflang libflangrti libFortranRuntime libflang_rt libifcore libifcoremt libifport "
	"libimf libsvml libintlc libirng libgnat libgnarl libBlocksRuntime libgphobos "
	"libgdruntime libm2pim libm2iso";

/* These always have a version in their file's name. Without one, they are a program's own. */
static const char versioned_support_libraries[] = "libitm libssp libobjc libcob";

static const char startup_functions[] =
	"_start _start_c __libc_start_main __libc_start_call_main libc_start_main_stage2 "
	"generic_start_main __libc_csu_init __libc_csu_fini _init _fini frame_dummy call_weak_fn "
	"call_gmon_start register_tm_clones deregister_tm_clones __do_global_dtors_aux "
	"__do_global_ctors_aux _dl_relocate_static_pie";

static const char clone_words[] =
	"constprop isra part cold lto_priv llvm __uniq localalias specialized";

static const char variant_words[] =
	"sse sse2 sse4 sse41 sse42 ssse3 avx avx2 avx512 evex evex512 erms fma fma3 fma4 ia32 i686 "
	"generic asimd advsimd simd nosimd neon sve falkor thunderx thunderx2 a64fx emag kunpeng "
	"mops";

/* These are variants only in the runtime, as a program may well have a __parse_c. */
static const char runtime_variant_words[] = "c ppc ppc32 ppc64 power4 power5 power5plus power6 "
					    "power7 power8 power9 power10 z13 z196 z900 vx";

/* The C library gives one address several names, and Valgrind picks by what symbols it has. */
static const struct {
	const char *aliases, *name;
} aliases[] = {
	{ "memmove", "memcpy" },
	{ "memmove_chk memcpy_chk __memmove_chk", "__memcpy_chk" },
	{ "memset_chk", "__memset_chk" },
	{ "mempcpy_chk", "__mempcpy_chk" },
	{ "bcmp memcmpeq __memcmpeq", "memcmp" },
	{ "index", "strchr" },
	{ "rindex", "strrchr" },
	{ "cfree", "free" },
	{ "_exit", "_Exit" },
	{ "siglongjmp _longjmp", "longjmp" },
	{ "fopen64", "fopen" },
	{ "open64", "open" },
	{ "lseek64 llseek", "lseek" },
	{ "mmap64", "mmap" },
	{ "stat64", "stat" },
	{ "fstat64", "fstat" },
};

/* Without a vDSO, which Valgrind withholds, these run in place of the function that was called. */
const struct cg_renamed cg_vdso_fallbacks[CG_VDSO_FALLBACKS] = {
	{ "time_syscall", "time" },
	{ "__gettimeofday_syscall", "gettimeofday" },
};

/* The entry points of gcov and of LLVM's profiler. Priority 100 is that of gcov's constructors. */
static const char *const coverage_prefixes[] = {
	"__gcov_",
	"_sub_I_00100_",
	"_sub_D_00100_",
	"__llvm_profile_",
	"__llvm_gcov_",
	"llvm_gcda_",
	"llvm_gcov_",
	"llvm_writeout_",
	"llvm_delete_reset_",
	"writeFileWithoutReturn",
	"_GLOBAL__sub_I_InstrProfilingRuntime",
};

enum cg_mark cg_take_mark(struct cg_span *name)
{
	return cg_take_end(name, CG_MARK_TAIL_CALL)  ? CG_TAIL_CALL
	       : cg_take_end(name, CG_MARK_CALLBACK) ? CG_CALLBACK
	       : cg_take_end(name, CG_MARK_RESUMED)  ? CG_RESUMED
						     : CG_UNMARKED;
}

bool cg_is_retpoline(struct cg_span name)
{
	return cg_starts_with(name, CG_RETPOLINE_NAME) || cg_starts_with(name, "__llvm_retpoline_");
}

bool cg_is_thunk(struct cg_span name)
{
	return cg_is_retpoline(name) || cg_starts_with(name, "__x86_return_thunk") ||
	       cg_starts_with(name, "__gcov_fork") || cg_starts_with(name, "__gcov_exec");
}

static bool is_coverage(struct cg_span name)
{
	for (size_t i = 0; i < CG_COUNT(coverage_prefixes); i++)
		if (cg_starts_with(name, coverage_prefixes[i]))
			return true;
	return false;
}

static struct cg_span without_vdso_fallback(struct cg_span name)
{
	for (size_t i = 0; i < CG_VDSO_FALLBACKS; i++)
		if (cg_equals(name, cg_vdso_fallbacks[i].former))
			return cg_span_of(cg_vdso_fallbacks[i].current);
	return name;
}

static struct cg_span before(struct cg_span span, const char *marker)
{
	return cg_span_head(span, CG_MIN(cg_find(span, marker), span.length));
}

bool cg_is_unnamed(struct cg_span name)
{
	uint64_t address;
	return cg_take(&name, "0x") && cg_take_number(&name, 16, &address) &&
	       (name.length == 0 || cg_starts_with(name, " ["));
}

/* "libc" of "libc.so.6", "libc-2.17.so" and "libc.musl-x86_64.so.1"; empty for a program. */
static struct cg_span library_stem(struct cg_span object)
{
	if (cg_find(object, ".so") == CG_NOT_FOUND)
		return cg_span_head(object, 0);
	const struct cg_span stem = before(object, "."), bare = before(stem, "-");
	return bare.length + 1 < stem.length && cg_is_digit(stem.at[bare.length + 1]) ? bare : stem;
}

static bool has_version(struct cg_span object)
{
	return !cg_equals(cg_span_from(object, library_stem(object).length), ".so");
}

/* A program may have a libm.so of its own. Only musl's C library has no version in its name. */
static bool is_runtime_library(struct cg_span object)
{
	const struct cg_span stem = library_stem(object);
	return cg_starts_with(stem, "ld-musl") ||
	       (cg_is_one_of(stem, runtime_libraries) &&
		(has_version(object) || cg_equals(stem, "libc")));
}

bool cg_is_math_library(struct cg_span object)
{
	return cg_is_one_of(library_stem(object), "libm libmvec");
}

/* A copy that a package brings along has a hash in its name: libgomp-a34b3233.so.1. */
static struct cg_span without_hash(struct cg_span stem)
{
	const struct cg_span bare = before(stem, "-");
	struct cg_span rest = cg_span_from(stem, bare.length);
	uint64_t hash;
	return rest.length >= strlen("-a34b3233") && cg_take(&rest, "-") &&
			       cg_take_number(&rest, 16, &hash) &&
			       (rest.length == 0 || rest.at[0] == '-')
		       ? bare
		       : stem;
}

static bool is_support_library(struct cg_span object)
{
	const struct cg_span stem = without_hash(library_stem(object));
	return cg_is_one_of(stem, support_libraries) ||
	       (cg_is_one_of(stem, versioned_support_libraries) && has_version(object));
}

static struct cg_span without_version(struct cg_span name)
{
	const struct cg_span bare = before(name, "@");
	return bare.length > 0 && cg_find(cg_span_from(name, bare.length), " ") == CG_NOT_FOUND
		       ? bare
		       : name;
}

static bool is_number(struct cg_span span)
{
	size_t digits = 0;
	while (digits < span.length && cg_is_digit(span.at[digits]))
		digits++;
	return digits > 0 && digits == span.length;
}

static struct cg_span without_clone_suffixes(struct cg_span name)
{
	name = before(before(name, " [clone ."), " (.llvm.");
	for (size_t dot; (dot = cg_find_last(name, ".")) != CG_NOT_FOUND && dot > 0;
	     name.length = dot) {
		const struct cg_span last = cg_span_from(name, dot + 1);
		if (!is_number(last) && !cg_is_one_of(last, clone_words))
			break;
	}
	return name;
}

bool cg_is_cold_part(struct cg_span name)
{
	const size_t stem = without_clone_suffixes(name).length;
	return cg_find(cg_span_from(name, stem), ".cold") != CG_NOT_FOUND;
}

/* ".1" of "main._omp_fn.1", or " [clone ._omp_fn.1]": each OpenMP region is a function. */
static struct cg_span region_suffix(struct cg_span name)
{
	const struct cg_span stem = without_clone_suffixes(name);
	struct cg_span rest = cg_span_from(name, stem.length);
	uint64_t number;
	if (cg_starts_with(rest, " [clone ._omp_") || cg_starts_with(rest, " [clone .omp_"))
		return cg_span_head(rest, CG_MIN(cg_find(rest, "]"), rest.length - 1) + 1);
	if ((cg_find(stem, "._omp_") == CG_NOT_FOUND && cg_find(stem, ".omp_") == CG_NOT_FOUND) ||
	    !cg_take(&rest, ".") || !cg_take_number(&rest, 10, &number))
		return cg_span_head(rest, 0);
	return cg_span_from(cg_span_head(name, name.length - rest.length), stem.length);
}

/* Rust's older mangling ends in a hash that changes with the build. */
static struct cg_span without_rust_hash(struct cg_span name)
{
	const size_t length = strlen("::h0123456789abcdef");
	if (name.length <= length)
		return name;
	struct cg_span hash = cg_span_from(name, name.length - length);
	uint64_t value;
	if (cg_take(&hash, "::h") && cg_take_number(&hash, 16, &value) && hash.length == 0)
		name.length -= length;
	return name;
}

/* "memcpy" of "__memcpy_avx_unaligned_erms"; empty if the name is no variant. */
static struct cg_span variant_base(struct cg_span name)
{
	if (cg_take(&name, "__"))
		for (size_t at = 1; at < name.length; at++)
			if (name.at[at] == '_' &&
			    cg_is_one_of(before(cg_span_from(name, at + 1), "_"), variant_words))
				return cg_span_head(name, at);
	return cg_span_head(name, 0);
}

bool cg_is_ifunc_variant(struct cg_span name)
{
	return variant_base(name).length > 0;
}

enum cg_role cg_role_of(struct cg_span name, struct cg_span object)
{
	cg_take_mark(&name);
	const struct cg_span stem = library_stem(object);
	const struct cg_span bare = without_clone_suffixes(without_version(name));
	/* In a trace of perf, system calls are the calls. */
	if (cg_equals(object, CG_SYSCALL_OBJECT) &&
	    cg_syscall_is_housekeeping(&(struct cg_symbol){ .name = name.at }))
		return CG_ROLE_RUNTIME;
	if (cg_is_unnamed(name) && cg_ends_with(name, " [PLT]"))
		return CG_ROLE_PLT;
	if (cg_equals(object, CG_NO_OBJECT) && cg_is_unnamed(name))
		return CG_ROLE_STUB;
	if (cg_starts_with(stem, "vgpreload_"))
		return CG_ROLE_LOADER;
	if (cg_starts_with(stem, "ld-linux") || cg_is_one_of(stem, "ld ld64"))
		return cg_is_unnamed(name) || cg_starts_with(name, "_dl_runtime_resolve")
			       ? CG_ROLE_RESOLVER
			       : CG_ROLE_LOADER;
	if (cg_equals(bare, "(below main)") || cg_is_one_of(bare, startup_functions))
		return CG_ROLE_STARTUP;
	if (cg_equals(bare, "start_thread"))
		return CG_ROLE_THREAD_START;
	return is_runtime_library(object) || is_support_library(object) ? CG_ROLE_RUNTIME
									: CG_ROLE_PROGRAM;
}

static struct cg_span runtime_name(struct cg_span name)
{
	if (cg_is_ifunc_variant(name)) {
		name = variant_base(name);
		cg_take(&name, "ieee754_");
	} else if (cg_take(&name, "__GI_")) {
		cg_take(&name, "__libc_");
	}
	for (size_t i = 0; i < CG_COUNT(aliases); i++)
		if (cg_is_one_of(name, aliases[i].aliases))
			return cg_span_of(aliases[i].name);
	return name;
}

/* In a static program the variants stand among the program's own functions. */
static bool is_string_function(struct cg_span base)
{
	return cg_starts_with(base, "mem") || cg_starts_with(base, "str") ||
	       cg_starts_with(base, "stp") || cg_starts_with(base, "wcs") ||
	       cg_starts_with(base, "wmem") || cg_equals(base, "rawmemchr");
}

/* "floor" of "__floor_c"; empty if the name is no such variant. */
static struct cg_span plain_variant_base(struct cg_span name)
{
	const size_t last = cg_take(&name, "__") ? cg_find_last(name, "_") : CG_NOT_FOUND;
	const bool is_variant = last != CG_NOT_FOUND &&
				cg_is_one_of(cg_span_from(name, last + 1), runtime_variant_words);
	return cg_span_head(name, is_variant ? last : 0);
}

static bool normalise(struct cg_span name, enum cg_role role, enum cg_view_version version,
		      struct cg_text *out, struct cgdiff_error *err)
{
	out->count = 0;
	cg_take_mark(&name);
	if (cg_is_unnamed(name)) {
		uint64_t address = 0;
		cg_take(&name, "0x");
		cg_take_number(&name, 16, &address);
		return cg_text_printf(out, err, "0x%" PRIx64 "%.*s", address, (int)name.length,
				      name.at);
	}
	const struct cg_span region =
		version > CG_FIRST_VIEW ? region_suffix(name) : cg_span_of("");
	name = without_rust_hash(without_clone_suffixes(without_version(name)));
	if (version > CG_FIRST_VIEW && role == CG_ROLE_RUNTIME &&
	    plain_variant_base(name).length > 0)
		name = plain_variant_base(name);
	if (role != CG_ROLE_PROGRAM || is_string_function(variant_base(name)))
		name = version > CG_SECOND_VIEW ? without_vdso_fallback(runtime_name(name))
						: runtime_name(name);
	return cg_text_append(out, name, err) && cg_text_append(out, region, err);
}

bool cg_normalise(struct cg_span name, enum cg_role role, struct cg_text *out,
		  struct cgdiff_error *err)
{
	return normalise(name, role, CG_LATEST_VIEW, out, err);
}

bool cg_normal_form(const struct cg_symbol *symbol, enum cg_view_version version,
		    struct cg_normal_form *form, struct cg_text *name, struct cgdiff_error *err)
{
	struct cg_span logged = cg_span_of(symbol->name);
	const struct cg_span object = cg_span_of(symbol->object);
	const enum cg_mark mark = cg_take_mark(&logged);
	const enum cg_role role = cg_role_of(logged, object);
	const bool supports = role == CG_ROLE_RUNTIME && is_support_library(object);
	*form = (struct cg_normal_form){
		.role = supports && version == CG_FIRST_VIEW ? CG_ROLE_PROGRAM : role,
		.mark = mark,
		.is_coverage = version > CG_SECOND_VIEW && is_coverage(logged),
		.in_runtime = role != CG_ROLE_PROGRAM && is_runtime_library(object),
		.newer = supports || region_suffix(logged).length > 0 ||
			 (role == CG_ROLE_RUNTIME && plain_variant_base(logged).length > 0),
	};
	return normalise(logged, form->role, version, name, err);
}

bool cg_starts_process(const struct cg_symbol *symbol)
{
	const struct cg_span name = without_version(cg_span_of(symbol->name));
	return cg_is_one_of(name, "_Fork __libc_fork vfork __spawni") ||
	       (cg_is_one_of(name, "fork posix_spawn posix_spawnp system popen") &&
		is_runtime_library(cg_span_of(symbol->object)));
}

/* In a static program, the processor decides at which address memcpy and similar functions are. */
bool cg_is_known_by_address(struct cg_span name)
{
	cg_take(&name, "__");
	cg_take_end(&name, "_chk");
	return !is_string_function(name) || name.length > strlen("strncasecmp_l") ||
	       (cg_find(name, "_") != CG_NOT_FOUND && !cg_ends_with(name, "_l"));
}

uint32_t cg_symbol_flags(const struct cg_symbol *symbol)
{
	const struct cg_span object = cg_span_of(symbol->object);
	return (cg_equals(object, CG_SYSCALL_OBJECT) ? CGDIFF_CALL_SYSCALL : 0U) |
	       (cg_equals(object, CG_NO_OBJECT) || cg_equals(object, CG_GENERATED_OBJECT)
			? CGDIFF_CALL_GENERATED
			: 0U) |
	       (cg_is_unnamed(cg_span_of(symbol->name)) ? CGDIFF_CALL_UNNAMED : 0U);
}

/* The loader says so by its name. A static program's start-up code branches within a few calls. */
bool cg_shows_arm64(const struct cg_symbols *symbols, uint32_t id)
{
	const struct cg_symbol *symbol = cg_symbol(symbols, id);
	const struct cg_span name = cg_span_of(symbol->name), object = cg_span_of(symbol->object);
	if (cg_starts_with(object, "ld-") && cg_find(object, "aarch64") != CG_NOT_FOUND)
		return true;
	return cg_starts_with(name, "__aarch64_") ||
	       (id > 0 && cg_equals(name, cg_symbol(symbols, id - 1)->name) &&
		cg_is_one_of(name, "__tunables_init _dl_aux_init __libc_setup_tls"));
}
