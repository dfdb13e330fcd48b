/* The benchmark's workload. ledger ROWS ODD_ROW SEED [QUERY] fills an indexed SQLite table, and
 * prints the query's answer. */
#include <sqlite3.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

static const char schema[] = "CREATE TABLE ledger(entry INTEGER PRIMARY KEY, account TEXT);"
			     "CREATE INDEX by_account ON ledger(account); BEGIN";

static void book(sqlite3_stmt *statement, const char *account)
{
	if (account)
		sqlite3_bind_text(statement, 1, account, -1, SQLITE_STATIC);
	else
		sqlite3_bind_null(statement, 1);
	sqlite3_step(statement);
	sqlite3_reset(statement);
}

static int print_row(void *unused, int count, char **values, char **names)
{
	(void)unused, (void)names;
	for (int i = 0; i < count; i++)
		puts(values[i] ? values[i] : "");
	return 0;
}

int main(int argc, char **argv)
{
	sqlite3 *database;
	sqlite3_stmt *statement;
	if (argc < 4 || sqlite3_open(":memory:", &database) != SQLITE_OK ||
	    sqlite3_exec(database, schema, NULL, NULL, NULL) != SQLITE_OK ||
	    sqlite3_prepare_v2(database, "INSERT INTO ledger(account) VALUES(?)", -1, &statement,
			       NULL) != SQLITE_OK)
		return 2;
	const long rows = strtol(argv[1], NULL, 10), odd_row = strtol(argv[2], NULL, 10);
	uint32_t state = (uint32_t)strtoul(argv[3], NULL, 10);
	for (long row = 1; row <= rows; row++) {
		char account[32];
		state = state * 1664525U + 1013904223U;
		snprintf(account, sizeof(account), "acct-%u", (state >> 8) % 100000U);
		book(statement, row == odd_row ? NULL : account);
	}
	sqlite3_finalize(statement);
	sqlite3_exec(database, "COMMIT", NULL, NULL, NULL);
	if (argc > 4)
		sqlite3_exec(database, argv[4], print_row, NULL, NULL);
	return sqlite3_close(database);
}
