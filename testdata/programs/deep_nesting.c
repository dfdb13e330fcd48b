/* Under 60 frames, calls audit from commit (argument 1) or right after it (argument 0). */
static int audit_inside;

static void audit(void)
{
}

static void commit(void)
{
	if (audit_inside)
		audit();
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void descend(int levels)
{
	if (levels > 1) {
		descend(levels - 1);
		return;
	}
	commit();
	if (!audit_inside)
		audit();
}

int main(int argc, char **argv)
{
	audit_inside = argc > 1 && argv[1][0] == '1';
	descend(60);
	return 0;
}
