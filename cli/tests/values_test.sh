# shellcheck shell=sh
# Arguments and results, through the real tracer.

# shellcheck source=cli/tests/live.sh
. "$SOURCE/cli/tests/live.sh"

PADDING=$(printf %999s '' | tr ' ' x)

need_values() {
	need_tracer
	need_feature libdw
}

# keep DUMP [OPTION]... COMMAND...
keep() {
	dump=$1
	shift
	cgdiff record --keep values -o "$dump" "$@" >/dev/null 2>err || [ -s "$dump" ] || fail "no $dump"
}

# shows PROGRAM: its dump has a call for each line of standard input.
shows() {
	keep "$1.cgd" "./$1" </dev/null
	expect 0 cgdiff show "$1.cgd"
	sed 's/^ *//' out >calls
	while IFS= read -r line; do
		grep -qxF -- "$line" calls || fail "$1 lacks: $line"
	done
}

values_of_c() {
	cat <<-'END'
		small(c='x', tiny=-3, wide=65535, yes=true) = -3
		paint(colour=GREEN) = BELOW
		paint(colour=RED) = 7
		third(whole=1, tenth=0.1) = 0.33333334
		odd(none=nan, huge=1e+300) = -1e+300
		many(a=1, b=2, c=3, d=4, e=5, f=6, g=-7, h=8) = 22
		precise(x=1.5, after=3) = 4.5
		move(from.x=-4, from.y=2.5) = {x=-3, y=2.5}
		weigh(item.weight=0.25, item.grade='B', after=2) = {weight=0.5, grade='B'}
		grow(by=3, box.corner.x=1, box.corner.y=2, box.sides[0]=30, box.sides[1]=40, box.label="lid") = {corner.x=1, corner.y=2, sides[0]=30, sides[1]=43, label="lid"}
		level_of(flags.ready=1, flags.level=-9) = -9
		tag_of(tagged.tag=2, tagged=?, large=?, after=11) = 11
		greet(name="<é\"\n", nothing=NULL) = "é\"\n"
		put(text="un", length=2)
		peek(wild="zzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzzz"...)
		peek(wild="\377\001")
		first_of(count=1) = 44
		outer(n=20) = 41
		inner(n=40) = 41
		parse(digits="-12") = -12
		leave(how=2)
		main() = 0
	END
}

test_every_kind_of_value_in_c() {
	need_values
	compile values -gdwarf-4 -o plain
	compile values -gdwarf-4 -O2 -o fast
	if "$CC" --version | grep -q clang; then
		# clang does not say where the members of these two structs are on entry.
		values_of_c | sed 's/from.y=2.5/from.y=?/; s/tagged.tag=2/tagged.tag=?/' | shows fast
	else
		values_of_c | shows fast
	fi
	# gcc names the registers that it will move the halves to, which are each other's.
	grep -Eq '^wide\(big=(\?|1267650600228229401496703205376),' calls || fail 'big is wrong'
	values_of_c | shows plain
	has calls 'wide(big=1267650600228229401496703205376, after=2) = -2535301200456458802993406410752'
	has calls 'turn(z.real=1, z.imag=2) = {real=-1, imag=-2}'
	# Text that runs into a guard page, past a file's end or nowhere.
	equal "$(grep -c 'peek()' calls)" 3
	rm plain fast
	expect 0 cgdiff --compare values plain.cgd fast.cgd
	has out 'of a type that is not read'
}

test_old_debug_information_in_another_file() {
	need_values
	need objcopy
	compile values -gdwarf-2 -o linked
	objcopy --only-keep-debug linked linked.debug
	objcopy --strip-debug --add-gnu-debuglink=linked.debug linked
	values_of_c | shows linked
}

test_what_cxx_adds() {
	need_values
	need g++
	for level in 0 2; do
		g++ -std=c++17 -g -O$level -o cxx$level "$TESTDATA/programs/values.cpp"
		shows cxx$level <<-'END'
			Base::add(amount=7, mode=Safe) = 7
			after_empty(after=2) = 2
			after_plain(plain.id=9, after=3) = 3
			after_holder(holder=?, part=0.5, after=4) = 4
			make_owner(id=5)
			repeat(text="ab", times=1, mark='!') = "ab!"
			measure(view="win") = 3
			find(found=false) = {_M_payload._M_engaged=false}
			fail(code=1)
		END
	done
	keep more.cgd ./cxx0 word
	expect 1 cgdiff --compare values --format json --ignore-value main --ignore-value 'Base::add:amount' cxx0.cgd more.cgd
	json '.firsts.value | [.name, .a, .b]' '["return","7","8"]'
	expect 1 cgdiff --compare values --format json --ignore-value main --ignore-value 'Base::*' cxx0.cgd more.cgd
	json '.firsts.value.name' '"after"'
}

test_rust_by_its_locations() {
	need_values
	need rustc
	rustc -g -o rusty "$TESTDATA/programs/values.rs"
	shows rusty <<-'END'
		greet(name="hell", times=3, loud=true) = "ell"
		scale(mode=Safe, maybe=?, by=0.5, offset=-7) = -3.5
		join(head="ab", tail="c", times=2) = "abcc"
	END
	has out 'apply(to=-2, action=?) = 2'
}

test_what_differs_between_any_two_runs_does_not_count() {
	need_values
	compile unsteady -gdwarf-4
	cp unsteady other_name
	keep b.cgd --children env "PADDING=$PADDING" ./other_name same
	keep a.cgd --children env A=1 ./unsteady same
	expect 0 cgdiff --compare values a.cgd b.cgd
	for reason in 'an address' 'ids of processes' 'a time' 'temporary files' 'own path'; do
		has out "$reason"
	done
	keep c.cgd --children env A=1 ./other_name else
	expect 1 cgdiff --compare values --format json a.cgd c.cgd
	json '.firsts.value | [.function, .name]' '["take_text","text"]'
}

test_a_sum_that_could_be_an_address_in_the_executable() {
	need_values
	program <<-'C'
		long total(const char *text) { return (long)total + *text; }
		int main(int count, char **words) { total(words[1]); return 0; }
	C
	keep a.cgd ./t 1
	keep b.cgd ./t 2
	expect 1 cgdiff --compare values --ignore-value total:text a.cgd b.cgd
	has out 'total returns'
}

test_types_whose_passing_is_easily_misjudged() {
	need_values
	program <<-'C'
		struct sample { float level; int : 32; };
		struct sample store(struct sample s, int slot) { return s; }
		void greet(const unsigned char *who, char *how, int n) {}
		int main(void) { store((struct sample){ 1.5 }, 9); greet((unsigned char *)"you", "well", 2); return 0; }
	C
	shows t <<-'END'
		store(s.level=1.5, slot=9)
		greet(who="you", how="well", n=2)
	END
}

test_scalars_in_fortran() {
	need_values
	need gfortran
	cat >t.f90 <<-'END'
		subroutine fill(n, a, step, total)
		integer n, total; double precision a(n), step
		a = step; total = n
		end
		subroutine outer(n)
		integer n, total; double precision a(8)
		call fill(n, a, 0.5d0, total)
		end
		subroutine litter(n)
		integer n, cells(64)
		cells = n
		end
		call litter(iargc()); call outer(4 + iargc() / 2)
		end
	END
	gfortran -g -o t t.f90
	keep a.cgd ./t
	expect 0 cgdiff show a.cgd
	has out 'fill_(n=4, step=0.5, total='
	keep b.cgd ./t 1
	keep c.cgd ./t 1 2
	expect 0 cgdiff --compare values --focus outer_ a.cgd b.cgd
	has out 'may not have set'
	expect 1 cgdiff --compare values --focus outer_ a.cgd c.cgd
	has out 'n = 4 in A, 5 in B'
}

# differ_at FUNCTION: only its values count, and they differ between a.cgd and b.cgd.
differ_at() {
	expect 1 cgdiff --compare values --focus "$1" a.cgd b.cgd
}

agree_at() {
	expect 0 cgdiff --compare values --focus "$1" a.cgd b.cgd
}

test_texts_are_compared_whole_but_for_stale_bytes() {
	need_values
	program <<-'C'
		#include <string.h>
		#define TAKER(name) void name(const char *text) {}
		TAKER(latin) TAKER(medium) TAKER(huge) TAKER(tag) TAKER(label)
		void litter(int c) { volatile char b[256]; for (int i = 0; i < 250; i++) b[i] = c; b[250] = 0; }
		void header(void) { char text[200]; memcpy(text, "RIFF", 4); tag(text); }
		void title(int c) { char text[200]; memcpy(text, "RIFF", 4); text[3] = c ^ 1; label(text); }
		int main(int count, char **words) {
			const char c = *words[1];
			char *text = calloc(100001, 1);
			latin(c == 'a' ? "Ren\xc3\xa9" : "Ren\xe9");
			memset(text, 'x', 200); text[150] = c; medium(text);
			memset(text, 'x', 100000); text[99999] = c; huge(text);
			litter(c); header();
			litter(c); title(c);
			return 0;
		}
	C
	keep a.cgd ./t a
	keep b.cgd ./t b
	differ_at latin
	has out '"René" in A, "Ren\351" in B'
	differ_at medium
	has out 'xxaxx'
	differ_at huge
	has out 'a text that differs after its first 128 bytes in B'
	differ_at label
	agree_at tag
	has out 'may not have set'
}

test_a_number_is_an_address_only_if_it_was_a_pointer() {
	need_values
	program <<-'C'
		void balance(long cents) {}
		void hash(long key) {}
		int main(int count, char **words) {
			const long cents = atol(words[1]);
			char *large = malloc(400 << 20), *shift = malloc(cents / 10000000);
			balance(cents);
			hash((long)malloc(100));
			return !large || !shift;
		}
	C
	keep a.cgd ./t 150000000
	keep b.cgd ./t 350000000
	differ_at balance
	agree_at hash
	has out 'differs only in an address'
}

test_a_shifted_line_does_not_count() {
	need_values
	program <<-'C'
		void report(int line) {}
		void check(int ok, int at) { report(at); }
		void limit(int line) {}
		int main(void) {
			check(1, __LINE__);
			limit(__LINE__ * 100);
			return 0;
		}
	C
	keep a.cgd ./t
	{ echo; cat t.c; } >shifted.c
	"$CC" -w -gdwarf-4 -o t shifted.c
	keep b.cgd ./t
	agree_at check
	has out '2 values that on each side gave the line of a call'
	differ_at limit
}

test_noise_in_some_calls_leaves_the_others() {
	need_values
	program <<-'C'
		void scale(int x) {}
		void jitter(int x) { for (int i = 0; i < 20; i++) scale(x + i); }
		int main(int count, char **words) {
			scale(atoi(words[1]));
			if (count > 3) jitter(atoi(words[3]));
			scale(atoi(words[2]));
			return 0;
		}
	C
	keep a.cgd ./t 111 500
	keep good.cgd ./t 222 500
	keep b.cgd ./t 333 500
	expect 0 cgdiff --compare values --focus scale --noise good.cgd a.cgd b.cgd
	keep b.cgd ./t 333 600
	expect 1 cgdiff --compare values --focus scale --noise good.cgd a.cgd b.cgd
	has out 'the 2nd call of scale gets x = 500 in A, 600 in B'

	keep a.cgd ./t 111 500 1000
	keep good.cgd ./t 111 500 2000
	keep b.cgd ./t 111 600 3000
	expect 1 cgdiff --compare values --ignore atoi --noise good.cgd a.cgd b.cgd
	has out 'the 22nd call of scale gets x = 500'
}

# ./t WORD: a difference in a float, then in a text, then in the calls.
prepare_shop() {
	need_values
	program <<-'C'
		double rate(int step) { return step == 3 && getenv("NUDGE") ? 1.0000001 : 1; }
		int parse_qty(const char *text) { if (*text == '7') good(); else bad(); return atoi(text); }
		void tick(int round) {}
		int main(int count, char **words) {
			for (int step = 1; step <= 5; step++) rate(step);
			parse_qty(words[1]);
			for (int round = 0; round < 9; round++) tick(round);
			return 0;
		}
	C
	keep a.cgd ./t 7
	export NUDGE=1
	keep b.cgd ./t '<x>'
}

test_the_first_value_and_what_leaves_it_out() {
	prepare_shop
	expect 1 cgdiff a.cgd b.cgd
	has out 'the 3rd call of rate returns 1 in A, 1.0000001 in B'
	later='parse_qty gets text = "7" in A, "<x>" in B'
	for option in --tolerance=1e-6 --ignore-value=rate:return '--ignore-value=main -> ra*' --ignore=rate --focus=parse_qty; do
		expect 1 cgdiff --compare values "$option" a.cgd b.cgd
		has out "$later"
	done
	for option in --tolerance=1e-8 --ignore-value=rate:step; do
		expect 1 cgdiff --compare values "$option" a.cgd b.cgd
		has out 'rate returns'
	done
	# The result comes after calls that have no partner.
	expect 1 cgdiff --compare values --ignore-value rate --ignore-value '*:text' a.cgd b.cgd
	has out 'parse_qty returns 7 in A, 0 in B'
	expect 0 cgdiff -q --compare values --ignore-value @t a.cgd b.cgd
	expect 1 cgdiff --ignore-value rat a.cgd b.cgd
	has err "the rule 'ignore-value rat' matches nothing; the nearest name is rate"
	expect 2 cgdiff --ignore-value rate: a.cgd b.cgd
	has err 'needs FUNCTION or FUNCTION:NAME'

	expect 0 cgdiff pack --ignore-value rate -o whole.cgd a.cgd
	expect 1 cgdiff --view all whole.cgd b.cgd
	has out "$later"
	expect 0 cgdiff pack --ignore-value rate --ignore tick -o pruned.cgd a.cgd
	expect 0 cgdiff pack --ignore tick -o other.cgd b.cgd
	expect 1 cgdiff pruned.cgd other.cgd
	has out "$later"
}

test_rows_have_values() {
	prepare_shop
	expect 1 cgdiff a.cgd b.cgd
	has out 'parse_qty(text="7") = 7   in A'
	has out 'parse_qty(text="<x>") = 0   in B'
	has out 'tick   x '
	lacks out 'tick(round'
	expect 1 cgdiff -y a.cgd b.cgd
	grep -q 'text="7") = 7 *! .*text="<x>") = 0' out || fail 'the sides are not in one line'
	expect 1 cgdiff --format html a.cgd b.cgd
	has out '&#60;x&#62;'
	lacks out '<x>'
	expect 1 cgdiff --format unified a.cgd b.cgd
	lacks out 'text='
}

test_threads_children_and_exec() {
	need_values
	program <<-'C'
		#include <pthread.h>
		int work(int amount) { return amount; }
		void *worker(void *word) { work(*(char *)word); return NULL; }
		int main(int count, char **words) {
			pthread_t thread;
			if (count == 2) return work(*words[1]) == 0;
			pthread_create(&thread, NULL, worker, words[1]);
			pthread_join(thread, NULL);
			for (int i = 0; i < 3; i++)
				if (fork() == 0) { work(i); execl(words[0], words[0], words[2], NULL); }
			while (wait(NULL) > 0) continue;
			return 0;
		}
	C
	keep aa.cgd --children ./t a a
	keep ba.cgd --children ./t b a
	keep ab.cgd --children ./t a b
	expect 1 cgdiff --compare values --format json aa.cgd ba.cgd
	json '.firsts.value | [.thread, .a, .b]' '[2,"97","98"]'
	expect 1 cgdiff --compare values --format json aa.cgd ab.cgd
	json '.firsts.value | [.process, .ordinal, .a, .b]' '["./t a",2,"97","98"]'
	json '.unread' '[]'
}

test_a_pid_from_a_pause_does_not_count() {
	need_values
	program <<-'C'
		long take(long number) { return number; }
		int main(void) {
			const long pid = getpid();
			close(creat("ready", 0600));
			while (access("go", F_OK) != 0) usleep(10000);
			return take(pid) == 0;
		}
	C
	for side in a b; do
		rm -f ready go
		cgdiff record --keep values --paused --control socket -o $side.cgd ./t 2>err &
		started_job
		eventually test -e ready
		expect 0 cgdiff ctl socket resume
		touch go
		ends_with 0 "$job"
	done
	expect 0 cgdiff --compare values --focus take a.cgd b.cgd
	has out 'ids of processes'
}

test_the_report_says_why_there_are_none() {
	need_values
	compile values -s
	keep stripped.cgd ./values
	expect 2 cgdiff --compare values stripped.cgd stripped.cgd
	has out 'in values, which has no debug information'
	expect 0 cgdiff run ./values ./values
	equal "$(grep -c 'Not compared: the values of' out)" 1
	compile values -gdwarf-4
	expect 0 cgdiff run --valgrind-arg=--plan-fd=0 ./values ./values
	has out 'nobody to read its debug information'
}

test_bytes_past_a_range_or_behind_binary_data_do_not_count() {
	need g++
	need_feature libdw
	g++ -g -x c++ - -o t <<-'EOF'
		#include <cstdio>
		#include <cstring>
		#include <vector>
		int first_byte(const char *bytes) { return *bytes; }
		int main() {
			char *stale = new char[200];
			for (int i = 0; i < 200; i++) stale[i] = getchar_unlocked() | 64;
			delete[] stale;
			std::vector<char> buffer(185);
			buffer[184] = 1;
			return first_byte(&buffer[184]) - 1;
		}
	EOF
	yes a | head -c 200 | cgdiff record --keep values -o a.cgd ./t
	yes b | head -c 200 | cgdiff record --keep values -o b.cgd ./t
	expect 0 cgdiff --ignore-value getchar_unlocked a.cgd b.cgd
}
