# shellcheck shell=sh
# Rules on the command line, in files and in dumps, and rules learnt from noise.
# shellcheck source=cli/tests/live.sh
. "$SOURCE/cli/tests/live.sh"

chatty_pair() {
	tree_log 'main(log_start work(step) log_end)' >a.log
	tree_log 'main(work(step log_line(format)))' >b.log
}

test_every_command_takes_rules() {
	chatty_pair
	expect 1 cgdiff a.log b.log
	expect 0 cgdiff --ignore 'log_*' a.log b.log
	has out '2 calls dropped by rules'
	expect 0 cgdiff show --ignore 'log_*' b.log
	equal "$(xargs <out)" 'main work step'
	mkdir a b
	cp a.log a/one.log
	cp b.log b/one.log
	expect 0 cgdiff batch --ignore 'log_*' a b
}

test_a_rule_file_as_people_write_it() {
	chatty_pair
	printf '\357\273\277# chatter\r\n\r\nignore log_start  # once\r\n  --ignore=log_end \r\nignore "log_line"' >'règles 1'
	expect 0 cgdiff --rules 'règles 1' a.log b.log
	equal "$(cat err)" ''
	tail -c +4 'règles 1' | iconv -f UTF-8 -t UTF-16 >wide
	expect 0 cgdiff --rules wide a.log b.log
}

test_odd_arguments_survive_a_file_and_a_dump() {
	chatty_pair
	cp b.log noise.log
	for name in 'job #1' '"quoted"' "it's #1" 'say "x" #2'; do
		expect 0 cgdiff --rename "^work=$name" --leaf "$name" --noise noise.log \
			--save-rules saved a.log b.log
		expect 0 cgdiff show --rules saved a.log
		equal "$(sed -n 2p out)$(grep -c step out || true)" "  ${name}0"
		cgdiff pack --rules saved a.log -o a.cgd 2>err
		expect 0 cgdiff a.cgd b.log
	done
	printf '%s\n' 'ignore "log_*" # not "work"' '# ignore "main"' >rules
	expect 0 cgdiff --rules rules a.log b.log
	equal "$(cat err)" ''
}

test_an_error_names_the_file_and_line() {
	chatty_pair
	printf 'leaf work\n\nignroe x\n' >rules
	expect 2 cgdiff --rules rules a.log b.log
	has err "rules:3: 'ignroe' is no rule; the nearest is 'ignore'"
}

test_an_idle_rule_suggests_the_nearest_name() {
	chatty_pair
	expect 1 cgdiff --ignore log_strat a.log b.log
	has err "the rule 'ignore log_strat' matches nothing; the nearest name is log_start"
}

test_rules_that_leave_nothing_are_trouble() {
	chatty_pair
	for rule in --ignore=main --focus=absent --thread=2; do
		expect 2 cgdiff "$rule" a.log a.log
		has err 'the rules leave no call'
	done
}

test_a_pruned_dump_carries_its_rules() {
	chatty_pair
	cgdiff pack --ignore 'log_*' a.log -o a.cgd
	expect 0 cgdiff a.cgd b.log
	expect 0 cgdiff b.log a.cgd
	equal "$(sed -n '/^B was stored with these rules:$/{n;p}' out)" '  ignore log_*'
	cgdiff pack --leaf work b.log -o b.cgd
	expect 2 cgdiff a.cgd b.cgd
	has err 'the dumps were pruned differently'
	expect 2 cgdiff --view all a.cgd b.log
}

noisy_runs() {
	tree_log 'main(poll poll flush flush step(tick) each(x y))' >a.log
	tree_log 'main(poll poll poll flush flush step each(y x))' >noise.log
	tree_log 'main(poll flush flush flush step(tick tick) each(y x))' >b.log
}

test_noise_leaves_a_change_right_beside_it() {
	noisy_runs
	expect 1 cgdiff --noise noise.log --save-rules learnt a.log b.log
	has out 'flush runs 3 times in B, 2 in A at this place.'
	has out '1 difference:'
	has out '  ignore-repeats main -> poll'
	expect 1 cgdiff --rules learnt --format json a.log b.log
	json '[.totals.hunks, .first.b.next, .warnings]' '[1,"flush",[]]'
	zstd <a.log | expect 0 cgdiff --noise noise.log - noise.log
}

test_noise_must_be_a_good_run() {
	noisy_runs
	tree_log 'main(p q r s t u v)' >other.log
	expect 2 cgdiff --noise other.log a.log b.log
	has err 'too little in common'
	sed '$d' noise.log | sed '$d' >cut.log
	expect 2 cgdiff --noise cut.log a.log b.log
	has err 'cut.log is not as good a run as a.log'
	expect 2 cgdiff --save-rules learnt a.log b.log
	expect 2 cgdiff --noise noise.log --save-rules noise.log a.log b.log
}

# Lua seeds its string hashes from the clock, so no two runs fill their tables alike.
test_noise_in_a_real_interpreter() {
	cp "$TESTDATA"/noise/*.cgd .
	expect 1 cgdiff --format json good1.cgd good7.cgd
	json '.totals.hunks > 100' true
	set -- --noise good2.cgd --noise good3.cgd --noise good4.cgd --noise good5.cgd --noise good6.cgd
	expect 0 cgdiff "$@" good1.cgd good7.cgd
	expect 1 cgdiff --format json "$@" good1.cgd changed.cgd
	json '[.totals.hunks, .totals.only_a, any(.counts[]; .name == "clock")]' '[1,0,true]'
}

test_ignored_repeats_are_never_counted() {
	tree_log 'main(job(a) job(a))' >a.log
	tree_log 'main(job(a extra) job(a))' >b.log
	for rule in ignore-repeats 'ignore-repeats main' 'ignore-repeats main -> job'; do
		echo "$rule" >rules
		expect 1 cgdiff --rules rules --format json a.log b.log
		json '[.first.kind, .first.b.next]' '["inserted","extra"]'
	done
}

# dump_text DUMP: the text in its blocks.
dump_text() {
	block=12
	while [ $block -lt $(($(wc -c <"$1") - 48)) ]; do
		bytes=$(od -An -tu4 -j$((block + 4)) -N4 "$1")
		tail -c +$((block + 13)) "$1" | head -c $((bytes)) | zstd -dq | tr -c '[:print:]' '\n'
		block=$((block + bytes + 20))
	done
}

test_a_pruned_dump_holds_nothing_of_the_calls_that_it_drops() {
	need_tracer
	need_feature libdw
	need zstd
	cat >t.c <<-'C'
		#include <stdlib.h>
		enum level { TOPMOST = 1 };
		int unseal(const char *passphrase, enum level level) { return *passphrase ? level : 0; }
		int login(int tries) { return unseal("hunter2", TOPMOST) + tries; }
		int total(int cents) { if (cents > 5) return 0; return 1; }
		int main(void) { login(1); total(atoi(getenv("CENTS"))); }
	C
	"$CC" -w -g t.c -o t
	CENTS=5 cgdiff record --keep values,branches -o a.cgd ./t 2>err
	CENTS=6 cgdiff record --keep values,branches -o b.cgd ./t 2>err
	dump_text a.cgd >text
	has text passphrase
	for rule in --ignore=login --leaf=login --focus=total --only=total; do
		cgdiff pack $rule a.cgd -o pruned.cgd
		dump_text pruned.cgd >text
		for word in unseal passphrase hunter2 TOPMOST; do lacks text $word; done
		expect 0 cgdiff pruned.cgd a.cgd
		expect 1 cgdiff --format json pruned.cgd b.cgd
		json '[.firsts.value.name, .firsts.branch.function]' '["cents","total"]'
	done
}

test_values_count_until_a_rule_moves_calls() {
	need_tracer
	need_feature libdw
	cat >t.c <<-'C'
		#include <stdlib.h>
		void left(void) {} void right(void) {} void price(int cents) {}
		void both(int cents) {
			price(atoi(getenv("EARLY")));
			if (*getenv("SWAP") == '1') { right(); left(); } else { left(); right(); }
		}
		int main(void) { both(1); price(atoi(getenv("LATE"))); }
	C
	"$CC" -w -g t.c -o t
	SWAP=0 EARLY=1 LATE=1 cgdiff record --keep values,branches -o a.cgd ./t 2>err
	SWAP=1 EARLY=1 LATE=1 cgdiff record --keep values,branches -o swapped.cgd ./t 2>err
	SWAP=1 EARLY=2 LATE=1 cgdiff record --keep values,branches -o early.cgd ./t 2>err
	SWAP=1 EARLY=1 LATE=2 cgdiff record --keep values,branches -o late.cgd ./t 2>err
	set -- --unordered 'both -> left' --unordered 'both -> right' a.cgd
	expect 0 cgdiff "$@" swapped.cgd
	has out 'where unordered or ignore-repeats applies'
	for other in early late; do
		expect 1 cgdiff "$@" $other.cgd
		has out 'gets cents = 1 in A, 2 in B'
	done
}
