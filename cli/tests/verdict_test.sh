# shellcheck shell=sh
# Verdicts that are easy to get wrong: a false "same", a false alarm, an untrue sentence.

# program [FLAG]...: builds ./t from standard input, after a few headers and small functions.
program() {
	{
		printf '#include <%s.h>\n' pthread stdio stdlib sys/wait unistd
		echo 'static volatile long sink;'
		printf '__attribute__((noinline)) static void %s(void) { sink += %s; }\n' good 1 bad 2 step 3
		cat
	} >t.c
	"$CC" -w -g -pthread t.c -o t "$@"
}

# twice STATUS: compares the logs of ./t 0 and ./t 1.
twice() {
	callgrind 0.log --skip-plt=no ./t 0
	callgrind 1.log --skip-plt=no ./t 1
	expect "$1" cgdiff --format json 0.log 1.log
}

# calls_of TRACE: the call tree on one line, each level of depth as a dot.
calls_of() {
	cgdiff show "$@" 2>/dev/null | sed 's/  /./g' | xargs
}

test_a_programs_own_start_thread_is_kept() {
	for linking in -pie -static; do
		program $linking <<-'EOF'
			static void *start_thread(void *odd) { if (odd) unlink("none"); step(); return 0; }
			int main(int c, char **v) {
				pthread_t t;
				pthread_create(&t, 0, start_thread, (void *)atol(v[1]));
				pthread_join(t, 0);
			}
		EOF
		twice 1
		json '[.hunks[] | select(.stack == ["start_thread"]) | .b.name]' '["unlink"]'
	done
}

test_a_programs_own_init_and_start_are_kept() {
	for name in _init _fini _start frame_dummy; do
		program <<-EOF
			static void $name(int odd) { if (odd) unlink("none"); }
			int main(int c, char **v) { $name(atoi(v[1])); }
		EOF
		twice 1
		json '[.first.stack, .first.b.next]' "[[\"main\",\"$name\"],\"unlink\"]"
	done
	program <<-'EOF'
		__attribute__((constructor)) static void _init(int c, char **v) { if (*v[1] == '1') unlink("none"); }
		int main(void) {}
	EOF
	twice 1
	json '[.first.stack, .first.b.next]' '[["_init"],"unlink"]'
}

test_an_entry_point_of_the_programs_own_keeps_its_calls() {
	program -nostartfiles <<-'EOF'
		__attribute__((force_align_arg_pointer)) void _start(void) {
			if (getenv("ODD"))
				unlink("none");
			_exit(0);
		}
	EOF
	callgrind even.log --skip-plt=no ./t
	ODD=1 callgrind odd.log --skip-plt=no ./t
	expect 1 cgdiff --format json even.log odd.log
	json .first.b.next '"unlink"'
}

test_an_early_constructor_is_no_startup_hook() {
	for level in -O0 -O2; do
		program $level -s <<-'EOF'
			__attribute__((constructor(101))) static void early(int c, char **v) {
				if (v[1][0] == '1') bad(); else good();
				sink++;
			}
			int main(void) { step(); return 0; }
		EOF
		twice 1
		json '[.first.matched, .inputs.a.compared]' '[1,4]'
	done
}

test_an_early_constructor_that_calls_nothing_hides_no_destructor() {
	for level in -O0 -O2; do
		program $level -s <<-'EOF'
			static volatile int odd;
			__attribute__((destructor(101))) static void late(void) { if (odd) bad(); else good(); sink++; }
			__attribute__((constructor(101))) static void early(int c, char **v) { odd = *v[1] & 1; }
			int main(void) { return 0; }
		EOF
		twice 1
		json '[.first.stack | length]' '[1]'
		cgdiff show 0.log >calls
		lacks calls __cxa_finalize
	done
}

# At -O0 they lie below the early constructor, and at -O2 below the start-up file's functions.
test_a_stripped_librarys_small_constructor_or_destructor_keeps_its_calls() {
	for case in '-O0 destructor(101) sync()' '-O0 constructor bump(),odd++' \
		'-O2 destructor sync()' '-O2 constructor sync()'; do
		# shellcheck disable=SC2086 # Three words.
		set -- $case
		cat >small.c <<-EOF
			void sync(void);
			static volatile int odd;
			__attribute__((noinline)) static void bump(void) { odd++; }
			__attribute__(($2)) static void small(void) { if (odd == '1') $3; }
			__attribute__((constructor(101))) static void early(int c, char **v) { odd = *v[1]; }
		EOF
		"$CC" -w "$1" -s -shared -fPIC small.c -o libsmall.so
		echo 'int main(void) {}' | program -Wl,--no-as-needed "$PWD/libsmall.so"
		twice 1
		json '[.hunks[] | [.a.calls, .b.calls]]' '[[0,1]]'
	done
}

test_a_stripped_librarys_hooks_are_not_its_calls() {
	echo 'void work(void) {}' | "$CC" -O2 -s -shared -fPIC -x c - -o libwork.so
	echo 'void work(void); int main(void) { work(); }' | program "$PWD/libwork.so"
	for option in --skip-plt=no --skip-plt=yes; do
		callgrind t.log $option ./t
		equal "$(calls_of t.log)" 'main .work'
	done
}

test_a_library_is_not_runtime_for_a_like_name() {
	for case in libomp-utils.so:1 libcob.so:1 libirc.so:1 libcob.so.4:0 libomp.so:0 \
		libgomp-a34b3233.so.1.0.0:0 libgnat-12.so:0; do
		for callee in one other; do
			cat >$callee.log <<-EOF
				>> thread 1 (was 0)
				 > main(0x0, 0x0, ...) [p / 0x1000]
				   > enter(0x0, 0x0, ...) [${case%:*} / 0x100]
				   .> $callee(0x0, 0x0, ...) [${case%:*} / 0x200]
				finish()
			EOF
		done
		expect "${case#*:}" cgdiff one.log other.log
	done
}

namesakes() {
	need valgrind
	echo 'extern int g; static void handle(void) { g += 1; } void (*add)(void) = handle;' >a.c
	echo 'extern int g; static void handle(void) { g *= 7; } void (*scale)(void) = handle;' >b.c
	program a.c b.c <<-'EOF'
		int g;
		extern void (*add)(void), (*scale)(void);
		int main(int c, char **v) { (atoi(v[1]) ? add : scale)(); }
	EOF
	cgdiff record -o 0.cgd ./t 0 && cgdiff record -o 1.cgd ./t 1
}

test_in_one_build_addresses_tell_functions_apart() {
	namesakes
	expect 1 cgdiff 0.cgd 1.cgd
	has out 'B calls another function named handle than A does'
	expect 1 cgdiff -q 0.cgd 1.cgd
	expect 0 cgdiff --rename 'handle=merged' 0.cgd 1.cgd
	cgdiff pack --ignore atoi 0.cgd -o pruned.cgd
	expect 0 cgdiff pruned.cgd 0.cgd
	expect 1 cgdiff pruned.cgd 1.cgd
	# In a pipe, the build is known too late.
	expect 0 sh -c 'cat 1.cgd | cgdiff 0.cgd -'
	has out 'but functions that share a name were not told apart'
}

test_one_offset_in_two_libraries_is_two_functions() {
	need valgrind
	mkdir x y
	for name in x y; do
		echo "static int n; static void own(void) { n += '$name'; } void (*entry)(void) = own;" |
			"$CC" -shared -fPIC -x c - -o $name/plugin.so
		cp $name/plugin.so lib$name.so
	done
	program -include dlfcn.h <<-'EOF'
		int main(int c, char **v) {
			void (**entries[])(void) = { dlsym(dlopen(v[2], RTLD_NOW), "entry"), dlsym(dlopen(v[3], RTLD_NOW), "entry") };
			(*entries[atoi(v[1])])();
		}
	EOF
	for which in 0 1; do
		cgdiff record -o $which.cgd ./t $which ./libx.so ./liby.so
		cgdiff record -o alike$which.cgd ./t $which x/plugin.so y/plugin.so
	done
	expect 1 cgdiff 0.cgd 1.cgd
	has out 'B calls another function named own than A does (in liby.so, not libx.so)'
	expect 0 cgdiff --format json alike0.cgd alike1.cgd
	json '[.limits[].kind]' '["namesakes"]'
}

test_a_same_of_stripped_code_says_what_it_rests_on() {
	need valgrind
	for callee in good bad; do
		echo "volatile int n; void $callee(void) { n = '$callee'; } int main(void) { $callee(); }" |
			"$CC" -w -s -x c - -o $callee
		cgdiff record --tracer callgrind -o $callee.cgd ./$callee
	done
	expect 0 cgdiff --accept offsets good.cgd bad.cgd
	expect 2 cgdiff --format json good.cgd bad.cgd
	json '[.limits[].kind]' '["unread","offsets"]'
	expect 0 cgdiff good.cgd good.cgd
	has out 'The runs made the same calls, but some calls could not be compared.'
	has out 'Not compared: tail calls between functions without symbols'
	namesakes
	expect 0 cgdiff 0.cgd 0.cgd
	lacks out 'tail calls'
}

test_a_file_that_valgrind_passes_over_limits_the_verdict() {
	need_tracer
	echo 'void work(void) {}' | "$CC" -shared -fPIC -x c - -o libwork.so
	program -D_GNU_SOURCE -include dlfcn.h -include sys/mman.h <<-'EOF'
		int main(void) {
			char bytes[65536], path[32];
			const int copy = memfd_create("plugin", 0);
			write(copy, bytes, fread(bytes, 1, sizeof(bytes), fopen("libwork.so", "rb")));
			sprintf(path, "/proc/self/fd/%d", copy);
			((void (*)(void))dlsym(dlopen(path, RTLD_NOW), "work"))();
		}
	EOF
	expect 2 cgdiff run ./t ./t
	has out 'but both traces lack some calls'
	has err 'lacks the calls in memfd:plugin'
}

test_a_crash_is_not_placed_in_a_call_that_returned() {
	need valgrind
	echo 'int main(int c, char **v) { good(); if (c > 1) *(volatile int *)8 = 1; }' | program
	expect 1 cgdiff run ./t './t crash'
	has out 'the last being good:'
	has out 'B died of SIGSEGV in main'
}

test_in_another_build_the_name_decides() {
	namesakes
	"$CC" -w -g -pthread b.c a.c t.c -o t
	cgdiff record -o relinked.cgd ./t 0
	expect 0 cgdiff 0.cgd relinked.cgd
}

test_openmp_regions_keep_their_numbers() {
	tree_log 'main(main._omp_fn.0)' >a.log
	tree_log 'main(main._omp_fn.1)' >b.log
	expect 1 cgdiff a.log b.log
	has out 'main._omp_fn.1'
}

test_openmp_equals_itself() {
	need valgrind
	program -O2 -fopenmp <<-'EOF'
		int main(void) {
		#pragma omp parallel for num_threads(4) schedule(static)
			for (int i = 0; i < 40; i++) step();
		}
	EOF
	for _ in 1 2 3 4; do
		expect 0 cgdiff run --format json ./t ./t
		json '[.inputs.a.threads, .warnings]' '[4,[]]'
	done
}

test_a_result_on_another_threads_line_is_no_second_process() {
	cat >glued.log <<-'EOF'
		>> thread 1 (was 0)
		 > main(0x0, 0x0, ...) [p / 0x1000]
		SYSCALL[7,1](56) sys_clone ( 3d0f00, 0x5a75ef0 ) --> [pre-success] Success(0x8) >> thread 2 (was 1)
		 > work(0x0, 0x0, ...) [p / 0x1100]
		SYSCALL[7,2](0) sys_read ( 4, 0x522becf, 1 ) --> [async] ...
		>> thread 1 (was 2)
		SYSCALL[7,1](21) sys_access ( 0x10a004(a (1), 2.txt), 4 )SYSCALL[7,2](0) ... [async] --> Success(0x1)
		[sync] --> Failure(0x2)
		finish()
	EOF
	expect 0 cgdiff show --syscalls glued.log
	equal "$(cat err)" ''
	has out 'syscall access("a (1), 2.txt") = ENOENT'
	equal "$(sed -n '/thread 2/,$p' out | sed 1d | xargs)" 'work syscall read = 1'
}

test_a_wrappers_logs_give_no_verdict() {
	program <<-'EOF'
		int main(int c, char **v) { if (atoi(v[1])) bad(); else good(); }
	EOF
	mkdir a b
	callgrind a/t.log env ./t 0
	callgrind b/t.log env ./t 1
	rm a/*.out b/*.out
	cgdiff pack a/t.log -o t.cgd
	for operands in 'a/t.log b/t.log' '-q a/t.log b/t.log' '-q t.cgd t.cgd' 'a b'; do
		# shellcheck disable=SC2086
		expect 2 cgdiff $operands
		[ "${operands#-q}" != "$operands" ] || has err 'started another program with exec'
	done
}

test_every_way_to_exec_gives_no_verdict() {
	program <<-'EOF'
		#include <fcntl.h>
		#include <sys/syscall.h>
		int main(int c, char **v, char **e) {
			if (*v[1] == 'f') fexecve(open(v[2], O_RDONLY), v + 2, e);
			syscall(SYS_execve, v[2], v + 2, e);
		}
	EOF
	callgrind f.log ./t fexecve /bin/true
	callgrind s.log --trace-syscalls=yes ./t syscall /bin/true
	for log in f.log s.log; do
		expect 2 cgdiff $log $log
		has err 'started another program with exec'
	done
}

test_no_verdict_where_two_processes_wrote_at_once() {
	program <<-'EOF'
		int main(int c, char **v) {
			if (*v[1] == 'b') bad();
			if (!fork()) { step(); _exit(0); }
			wait(0);
			if (*v[1] == 'a') bad();
		}
	EOF
	callgrind shared.log --skip-plt=no ./t 0
	callgrind silent.log --skip-plt=no --child-silent-after-fork=yes ./t 0
	callgrind before.log --skip-plt=no ./t before
	expect 2 cgdiff silent.log shared.log
	has err 'of shared.log, but two processes were writing there'
	expect 2 cgdiff -q silent.log shared.log
	expect 1 cgdiff shared.log before.log
	expect 2 cgdiff silent.log silent.log
	has out 'No verdict: no difference was seen, but their children are not recorded.'
}

test_a_limited_same_says_so() {
	tree_log 'main(step)' >whole.log
	sed '/==1== [EC][vo][el]/d' whole.log >cut.log
	expect 0 cgdiff --accept cut-off cut.log cut.log
	has out 'The runs made the same calls, but both traces are cut off.'
	expect 2 cgdiff whole.log cut.log
	expect 0 cgdiff --accept cut-off whole.log cut.log
	has out 'The runs made the same calls, but B is cut off.'
	expect 0 cgdiff whole.log whole.log
	has out 'The runs made the same calls.'

	need valgrind
	program <<-'EOF'
		void dive(int n) { if (n) dive(n - 1); else puts("deep"); }
		int main(int c, char **v) { dive(50); return v[1][0] - '0'; }
	EOF
	callgrind deep.log --skip-plt=no ./t 0
	cgdiff pack --ignore nothing deep.log -o deep.cgd
	expect 0 cgdiff deep.cgd deep.cgd
	has out 'but some calls went unseen at the depth cap.'
	cgdiff record -o 0.cgd ./t 0 && cgdiff record -o 1.cgd ./t 1
	expect 1 cgdiff 0.cgd 1.cgd
	expect 0 cgdiff --compare calls 0.cgd 1.cgd
	has out 'A exits with 0, B with 1.'
}

test_a_file_that_valgrind_could_not_read_limits_the_verdict() {
	cat >t.log <<-'EOF'
		--7-- When reading debug info from /opt/p:
		--7-- Ignoring a block
		--7-- When reading debug info from /opt/libplugin.so:
		--7--    Compression type is unsupported
		>> thread 1 (was 0)
		 > main(0x0, 0x0, ...) [p / 0x1000]
		  > 0x000000000483d135(0x0, 0x0, ...) [??? / 0x483d135]
		finish()
	EOF
	expect 2 cgdiff t.log t.log
	has out 'but both traces lack some calls.'
	has err 'lacks the calls in libplugin.so, which Valgrind could not read (Compression type is unsupported)'
	lacks err 'calls in p,'
	sed '/main/d' t.log >empty.log
	expect 2 cgdiff empty.log empty.log
	has err 'no call of the program itself: it lacks the calls in p,'
}

# A newer Valgrind reads such a file, and then finds the difference.
test_sections_that_valgrind_cannot_unpack_are_no_plain_same() {
	need valgrind
	echo 'int s; void one(void) { s++; } void enter(int x) { if (x) one(); }' >plugin.c
	seq -f 'void pad%g(void) {}' 60 >>plugin.c
	"$CC" -gdwarf-4 -shared -fPIC -Wl,--compress-debug-sections=zstd plugin.c -o libplugin.so ||
		skip 'the linker has no zstd'
	program ./libplugin.so <<-'EOF'
		void enter(int);
		int main(int c, char **v) { enter(*v[1] & 1); }
	EOF
	status=0
	cgdiff run './t 0' './t 1' >out 2>err || status=$?
	[ $status -ne 1 ] || { has out 'B calls one'; return; }
	equal $status 2
	has out 'but both traces lack some calls.'
	has err 'lacks the calls in libplugin.so'
}

test_a_call_that_may_be_hidden_limits_the_verdict() {
	program -O2 -Wl,-z,now <<-'EOF'
		pid_t (*volatile ask)(void) = getpid;
		int main(int c, char **v) { ask(); sink = v[1][0] == '1' ? getuid() : getgid(); step(); return 0; }
	EOF
	callgrind a.log ./t 0
	callgrind b.log ./t 1
	expect 2 cgdiff a.log b.log
	has out 'a log does not show whether the program made them'
	expect 0 cgdiff a.log a.log
	has out 'but some callers were guessed.'
	twice 1
}

test_rules_that_empty_one_side_draw_a_warning() {
	tree_log 'main(work(step))' >a.log
	tree_log 'main(outer(work(step)))' >b.log
	expect 1 cgdiff --focus work --ignore outer a.log b.log
	has err 'the rules leave no call of b.log'
}

test_a_cold_part_is_no_call() {
	program -O2 <<-'EOF'
		__attribute__((noinline, cold)) void complain(int i) { sink -= i; }
		__attribute__((noinline)) void check(int i) {
			if (i == 1) { complain(i); complain(sink); sink += 7; }
			step();
			sink++;
		}
		int main(int c, char **v) { check(c - 1); return 0; }
	EOF
	for level in 1 2; do
		callgrind cold.log --skip-plt=no --ct-verbose=$level ./t 0
		equal "$(calls_of cold.log)" 'main .check ..complain ..complain ..step'
	done
	[ "$(basename "$CC")" = clang ] || has cold.log check.cold
}

# The logs are of programs/shop.c at -O0, from Valgrind for arm64.
test_arm64_has_the_tree_of_x86_64() {
	compile shop
	printf 'apple 2\npear 3\n' >orders.txt
	callgrind native.log --skip-plt=no ./shop orders.txt
	expect 0 cgdiff native.log "$TESTDATA/logs/arm64_level2.log.zst"
	expect 0 cgdiff native.log "$TESTDATA/logs/arm64.log.zst"
}

test_arm64_branches_are_no_calls() {
	cat >arm.log <<-'EOF'
		>> thread 1 (was 0)
		 > _dl_start(0x0, 0x0, ...) [ld-linux-aarch64.so.1 / 0x16850]
		 > main(0x0, 0x0, ...) [p / 0x700]
		  > main(0x0, 0x0, ...) [p / 0x720]
		   > fact(0x0, 0x0, ...) [p / 0x800]
		   .> fact(0x0, 0x0, ...) [p / 0x800]
		   . > fact(0x0, 0x30, ...) [p / 0x830]
		   . > after(0x0, 0x0, ...) [p / 0x900]
		   .  > main(0x0, 0x0, ...) [p / 0x740]
		   .   > last(0x0, 0x0, ...) [p / 0xa00]
		finish()
	EOF
	equal "$(calls_of arm.log)" 'main .fact ..fact ..after .last'
	sed 's/aarch64.so.1/x86-64.so.2/' arm.log >amd.log
	equal "$(calls_of amd.log)" 'main .main ..fact ...fact ....fact ....after .....main ......last'
}

test_no_hint_from_noise() {
	need valgrind
	program <<-'EOF'
		int main(int c, char **v) {
			char name[] = "tXXXXXX.s";
			close(mkstemps(name, 2));
			unlink(name);
			if (getenv("APP_DEBUG") || v[1][0] == '1') bad();
		}
	EOF
	expect 1 cgdiff run --format json './t 0' 'APPLE=1 ./t 1'
	json .first.hints '[]'
	expect 0 cgdiff run --syscalls './t 0' './t 0'
}

test_no_calls_in_a_function_that_was_never_entered() {
	body='format(good bad step good bad step good bad step good bad step good bad step good)'
	tree_log "main(to_text(check $body emit))" >a.log
	tree_log "main(where $body unwind)" >b.log
	expect 1 cgdiff --format json a.log b.log
	json '[.hunks[] | select(.stack[-1] == "to_text" and .b.calls > 0)]' '[]'
	has out 'B calls unwind, where A calls emit from to_text'
}

test_noise_needs_the_names_of_generated_code() {
	printf '>> thread 1 (was 0)\n > main(0x0, 0x0, ...) [p / 0x1000]\n  > 0x0000000007000000(0x0, 0x0, ...) [??? / 0x7000000]\nfinish()\n' >a.log
	echo '7000000 10 jitted' >a.map
	sed /7000000/d a.log >b.log
	expect 2 cgdiff --jit-map-a a.map --noise a.log a.log b.log
	has err 'cgdiff pack --jit-map MAP a.log -o DUMP'
	cgdiff pack --jit-map a.map a.log -o again.cgd
	expect 1 cgdiff --jit-map-a a.map --noise again.cgd a.log b.log
}

test_saved_rules_list_a_stored_rule_once() {
	tree_log 'main(log poll poll work)' | cgdiff pack --ignore log - -o a.cgd
	tree_log 'main(log poll work)' | cgdiff pack --ignore log - -o again.cgd
	expect 0 cgdiff --noise again.cgd --save-rules saved a.cgd again.cgd
	equal "$(grep -c '^ignore log$' saved)" 1
}

# The dump is of the log below, pruned by `cgdiff pack --ignore free` of release 0.1.0.
test_an_old_baseline_is_compared_as_it_was_seen() {
	old=$TESTDATA/dumps/v1-first-view.cgd
	cat >fresh.log <<-'EOF'
		>> thread 1 (was 0)
		 > main(0x0, 0x0, ...) [p / 0x1000]
		  > GOMP_parallel(0x0, 0x0, ...) [libgomp.so.1 / 0x100]
		   > gomp_team_start(0x0, 0x0, ...) [libgomp.so.1 / 0x200]
		   > main._omp_fn.0(0x0, 0x0, ...) [p / 0x1100]
		   .> main._omp_fn.0.cold(0x0, 0x0, ...) [p / 0x900]
		   . > __floor_c(0x0, 0x0, ...) [libm.so.6 / 0x300]
		  > free(0x0, 0x0, ...) [libc.so.6 / 0x400]
		finish()
	EOF
	equal "$(calls_of fresh.log)" 'main .GOMP_parallel ..main._omp_fn.0 ...floor .free'
	expect 0 cgdiff "$old" fresh.log
	sed '/floor/d' fresh.log >changed.log
	expect 1 cgdiff "$old" changed.log
	cgdiff pack --ignore free fresh.log -o new.cgd
	expect 2 cgdiff "$old" new.cgd
	has err 'store new.cgd without rules'
}
