# shellcheck shell=sh
# Differences that a rule, a stop or a guess could hide, and that must not pass as "same".

# program: builds the C source on standard input as ./t.
program() {
	need valgrind
	"$CC" -w -g -x c - -o t
}

# recorded NAME NUMBERS: ./t gets the numbers in the variable N.
recorded() {
	N=$2 cgdiff record --keep values,branches -o "$1.cgd" ./t 2>err
}

each_number() {
	program <<-'C'
		#include <stdlib.h>
		volatile int small;
		void step(int n) { if (n < 5) small++; }
		void all(const char *at) { while (*at) step(*at++ - '0'); }
		int main(void) { all(getenv("N")); }
	C
}

test_unordered_calls_keep_their_values_and_branches() {
	each_number
	recorded a 127 && recorded swapped 712 && recorded value 713 && recorded branch 716
	set -- --unordered all --ignore-value all:at
	expect 0 cgdiff "$@" a.cgd swapped.cgd
	lacks out 'does not describe'
	expect 2 cgdiff "$@" a.cgd value.cgd
	cat out err >both
	has both 'the values of step differ'
	expect 2 cgdiff "$@" --compare values a.cgd value.cgd
	expect 0 cgdiff "$@" --ignore-value step:n a.cgd value.cgd
	expect 2 cgdiff "$@" --ignore-value step:n a.cgd branch.cgd
	cat out err >both
	has both 'the branches of step differ'
	expect 0 cgdiff "$@" --ignore-value step:n --ignore-branches step a.cgd branch.cgd

	cgdiff pack "$@" -o pruned.cgd a.cgd 2>err
	expect 0 cgdiff pruned.cgd swapped.cgd
	expect 2 cgdiff pruned.cgd value.cgd
}

test_repeats_hide_only_their_number() {
	each_number
	recorded a 123 && recorded longer 1234 && recorded other 124 && recorded first 2234
	set -- --ignore-repeats --ignore-value all:at --ignore-value getenv a.cgd
	expect 0 cgdiff "$@" longer.cgd
	expect 2 cgdiff "$@" other.cgd
	expect 2 cgdiff "$@" first.cgd
}

test_the_files_of_a_stopped_run_are_compared() {
	program <<-'C'
		#include <stdio.h>
		#include <stdlib.h>
		#include <unistd.h>
		int main(void) {
			FILE *file = fopen("result", "w");
			fprintf(file, "total %s\n", getenv("N"));
			fflush(file);
			pause();
		}
	C
	for total in 1 2; do
		N=$total cgdiff record --timeout 8 --keep output -o $total.cgd ./t 2>err || [ -s $total.cgd ]
	done
	expect 1 cgdiff 1.cgd 2.cgd
	has out '"total 1" in A, "total 2" in B'
	expect 0 cgdiff --accept cut-off 1.cgd 1.cgd
	lacks out SIGTERM
}

test_saved_rules_notice_a_missing_call() {
	tree_log 'main(start pick(x y check) pick(y check) end)' >1.log
	tree_log 'main(start pick(y check) pick(y check) pick(x check) end)' >2.log
	tree_log 'main(start pick(x x y check) end)' >3.log
	tree_log 'main(start pick(y x check) pick(y y check) end)' >fine.log
	tree_log 'main(start pick(x y) pick(y) end)' >b.log
	expect 0 cgdiff --noise 2.log --noise 3.log --save-rules saved 1.log fine.log
	has saved 'expected pick -> check'
	expect 0 cgdiff --rules saved 1.log fine.log
	expect 2 cgdiff --rules saved 1.log b.log
	cat out err >both
	has both 'B never calls check'
}

test_a_learnt_rule_holds_no_part_of_a_secret() {
	program <<-'C'
		#include <stdio.h>
		#include <stdlib.h>
		int main(void) {
			char name[99];
			sprintf(name, "cache.%s.txt", getenv("API_TOKEN"));
			fputs("x", fopen(name, "w"));
		}
	C
	for end in first other; do
		API_TOKEN=plum-quince-$end-medlar cgdiff record --keep output -o $end.cgd ./t 2>err
	done
	expect 0 cgdiff --noise other.cgd --save-rules saved first.cgd other.cgd
	has saved 'ignore-output cache.*.txt'
	lacks out quince
}

test_text_on_the_heap_counts_but_not_what_malloc_left() {
	program <<-'C'
		#include <stdlib.h>
		#include <string.h>
		void greet(char *name) {}
		void fill(char *buffer) { strcpy(buffer, "done"); }
		int main(void) {
			const char *n = getenv("N");
			volatile char *gap = malloc(n[0] == 'x' ? 9000 : 90000);
			free(malloc(40));
			fill(malloc(40));
			greet(strdup(n + 1));
		}
	C
	recorded a xann && recorded moved yann && recorded b xbob
	set -- --compare values --ignore-value malloc --ignore-value getenv --ignore-value strdup a.cgd
	expect 0 cgdiff "$@" moved.cgd
	expect 1 cgdiff "$@" b.cgd
	has out 'name = "ann" in A, "bob" in B'
}

# mkstemp tries a name that another program is using, and that program then removes its file.
test_a_name_that_was_taken_is_no_output() {
	program <<-'C'
		#include <fcntl.h>
		#include <unistd.h>
		int main(void) {
			char c;
			open("taken", O_RDWR | O_CREAT | O_EXCL, 0600);
			write(1, "\n", 1);
			read(0, &c, 1);
		}
	C
	mkfifo go
	touch taken
	cgdiff record --keep output -o a.cgd ./t <>go 2>err | { read -r _ && rm taken && echo >go; }
	touch taken
	echo | cgdiff record --keep output -o b.cgd ./t >out 2>err
	expect 0 cgdiff a.cgd b.cgd
}

test_the_hint_on_the_timing_of_processes_names_a_cure() {
	program <<-'C'
		#include <stdio.h>
		#include <stdlib.h>
		#include <sys/wait.h>
		#include <unistd.h>
		void poll_once(int round) {}
		void stage(int last) { poll_once(last); }
		int main(void) {
			int rounds = atoi(getenv("N"));
			if (!fork())
				return 0;
			wait(0);
			for (int i = 0; i < rounds; i++)
				stage(rounds - i + 10 * rounds);
			printf("waited %d\n", rounds);
		}
	C
	for rounds in 2 3; do
		N=$rounds cgdiff record --keep values,branches,output -o $rounds.cgd ./t >out 2>err
	done
	expect 1 cgdiff 2.cgd 3.cgd
	has out '--compare output,status with --mask REGEX or --ignore-output stdout leaves it out'
	expect 0 cgdiff --compare output,status --ignore-output stdout 2.cgd 3.cgd
	expect 0 cgdiff --compare output,status --mask 'waited [0-9]+' 2.cgd 3.cgd
}
