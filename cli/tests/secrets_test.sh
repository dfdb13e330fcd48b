# shellcheck shell=sh
# Secrets are compared, but no report shows them.

# shellcheck source=cli/tests/live.sh
. "$SOURCE/cli/tests/live.sh"

# ./t WORD [ARGUMENT]...: passes on and prints the variable API_TOKEN, which it finds without getenv.
prepare_client() {
	need_tracer
	need_feature libdw
	program <<-'C'
		#include <stdio.h>
		extern char **environ;
		void send_header(const char *text) {}
		void login(const char *user, const char *password, int password_length) {}
		void lex(const char *token) {}
		int main(int count, char **words) {
			char header[900], **setting = environ;
			while (strncmp(*setting, "API_TOKEN=", 10) != 0) setting++;
			snprintf(header, sizeof(header), "%030d %s", 0, *setting + 10);
			send_header(header);
			login("ann", words[1], strlen(words[1]));
			lex("while");
			access(*setting + 10, F_OK);
			if (*words[1] == 'x') bad();
			puts(header);
			return 0;
		}
	C
}

# in_no_format PATTERN ARGUMENT...
in_no_format() {
	pattern=$1
	shift
	for format in text json unified html; do
		expect 1 cgdiff --format $format "$@"
		! grep -E "$pattern" out err || fail "$format shows a secret"
	done
}

test_a_recording_masks_a_variable_that_is_no_longer_set() {
	prepare_client
	API_TOKEN=sw0rdf1sh-alpha cgdiff record --keep all -o a.cgd ./t y >/dev/null
	API_TOKEN=sw0rdf1sh-bravo cgdiff record --keep all -o b.cgd ./t x >/dev/null
	in_no_format 'sw0?rdf|alpha|bravo' --syscalls a.cgd b.cgd
	expect 1 cgdiff a.cgd b.cgd
	has out 'send_header gets text = '
	has out '***************"'
	for format in text chrome; do
		expect 0 cgdiff show --syscalls --format $format a.cgd
		lacks out sw0rd
	done
	expect 1 cgdiff --reveal a.cgd b.cgd
	has out 'sw0rdf1sh-bravo"'
}

test_the_reports_of_a_batch_are_masked() {
	prepare_client
	mkdir a b
	API_TOKEN=sw0rdf1sh-alpha cgdiff record --keep all -o a/t.cgd ./t y --pass hunter2 >/dev/null
	API_TOKEN=sw0rdf1sh-bravo cgdiff record --keep all -o b/t.cgd ./t x --pass hunter2 >/dev/null
	for format in text json unified html; do
		expect 1 cgdiff batch --format $format --junit junit.xml a b
		! grep -E 'sw0rdf|alpha|bravo|hunter' out err junit.xml ||
			fail "$format or JUnit shows a secret"
	done
	has junit.xml 'send_header gets text = '
	has junit.xml './t y --pass *******'
	expect 1 cgdiff batch --reveal --junit junit.xml a b
	has junit.xml sw0rdf1sh-bravo
	has junit.xml hunter2
}

test_the_start_of_a_long_secret_is_masked() {
	prepare_client
	API_TOKEN="$(printf 'swordfish%0700d' 0)" cgdiff record --keep values -o a.cgd ./t y >/dev/null
	expect 0 cgdiff show a.cgd
	has out 'send_header(text="0000'
	lacks out swordf
}

test_arguments_are_masked_by_their_names() {
	prepare_client
	export API_TOKEN=unimportant
	expect 0 cgdiff record --keep values -o a.cgd ./t y
	expect 0 cgdiff record --keep values -o b.cgd ./t z
	expect 0 cgdiff show a.cgd
	has out 'login(user="ann", password=<secret>, password_length=1)'
	has out 'lex(token="while")'
	expect 1 cgdiff a.cgd b.cgd
	has out 'login gets password = <secret> in A, <secret> in B'
	expect 0 cgdiff show --reveal a.cgd
	has out 'password="y"'
}

test_commands_are_masked() {
	prepare_client
	export API_TOKEN=swordfish
	for format in text json html; do
		expect 1 cgdiff run --format $format './t y swordfish --db-pass hunter2' \
			"API_TOKEN='open sesame' ./t x db://ann:letmein@host"
		! grep -E 'swordf|hunter|sesame|letmein' out err || fail "$format shows a secret"
	done
	expect 1 cgdiff run --reveal './t y' 'API_TOKEN=sesame ./t x'
	has out 'API_TOKEN=sesame'
}
