# shellcheck shell=sh
# The clock, random bytes and the times of files, as a pinned program sees them.
# shellcheck source=cli/tests/live.sh
. "$SOURCE/cli/tests/live.sh"

# ./t FILE adds a line to it with the time in seconds, and a random number.
prepare_dice() {
	need_tracer
	program <<-'EOF'
		#include <stdio.h>
		#include <time.h>
		int main(int c, char **v) {
			unsigned long n;
			getentropy(&n, sizeof(n));
			fprintf(fopen(v[1], "a"), "%ld %lu\n", (long)time(0), n);
		}
	EOF
}

test_both_sides_start_from_the_real_time_and_a_fresh_seed() {
	prepare_dice
	before=$(date +%s)
	expect 0 cgdiff run --compare calls './t a' './t b'
	cmp a b
	read -r seconds _ <a
	if [ "$seconds" -lt "$before" ] || [ "$seconds" -gt "$(date +%s)" ]; then
		fail "the time was $seconds"
	fi
	expect 0 cgdiff run --compare calls './t a' './t b'
	equal "$(cut -d' ' -f2 a b | sort -u | wc -l)" 2
	expect 0 cgdiff run --compare calls --no-pin './t a' './t b'
	equal "$(cut -d' ' -f2 a b | sort -u | wc -l)" 4
	expect 0 cgdiff run --compare calls --pin './t c' './t d'
	has c '1704067200 '
}

test_each_thread_has_its_own_random_bytes() {
	need_tracer
	program <<-'EOF'
		#include <pthread.h>
		#include <stdio.h>
		unsigned long drawn[2]; int late;
		void *draw(void *p) { usleep(late == (long)p ? 300000 : 1); getentropy(drawn + (long)p, 8); }
		int main(int c, char **v) {
			pthread_t t[2]; late = atoi(v[1]);
			for (long i = 0; i < 2; i++) pthread_create(t + i, 0, draw, (void *)i);
			for (int i = 0; i < 2; i++) pthread_join(t[i], 0);
			printf("%lu %lu\n", drawn[0], drawn[1]);
			return drawn[0] == drawn[1];
		}
	EOF
	expect 0 cgdiff run --compare output,status './t 0' './t 1'
	has out 'exit status 0'
}

test_files_and_children_agree_with_the_clock() {
	need_tracer
	program <<-'EOF'
		#include <sys/stat.h>
		#include <time.h>
		long now(void) { struct timespec t; clock_gettime(CLOCK_REALTIME, &t); return t.tv_sec * 1000000000 + t.tv_nsec; }
		long age(char *path) { struct stat s; stat(path, &s); return s.st_mtim.tv_sec * 1000000000 + s.st_mtim.tv_nsec; }
		void save(char *path) { int f = creat(path, 0600); write(f, "x", 1); close(f); }
		int main(void) {
			long start = now();
			save("first"); save("second");
			if (!fork()) sleep(1), save("third"), _exit(0);
			wait(0);
			if (now() < start + 1000000000) return 1;
			if (age("third") < start + 1000000000 || age("third") > now()) return 2;
			if (age("second") <= age("first") || age("first") < start || age("second") > start + 1000000) return 3;
			if (age(".") > now()) return 4;
			utimensat(AT_FDCWD, "first", (struct timespec[]){ { 5 }, { 7 } }, 0);
			return age("first") == 7000000000 ? 0 : 5;
		}
	EOF
	expect 0 cgdiff record --pin --pass-status -o run.cgd ./t
	[ -z "$(find third ! -newer t.c)" ] || fail 'the file itself has a false time'
	expect 0 cgdiff run --compare status ./t ./t
	has out 'exit status 0'
}

test_make_sees_no_skew_and_rebuilds_what_is_older() {
	need_tracer
	need make
	printf 'made: source\n\ttouch made\n' >Makefile
	touch -d '-3 seconds' made
	touch -d '-2 seconds' source
	expect 0 cgdiff record --pin -o run.cgd make
	has out 'touch made'
	lacks err skew
	expect 0 cgdiff record --pin -o run.cgd make
	has out 'up to date'
	lacks err future
}
