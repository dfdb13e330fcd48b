#include "cgdiff.h"

const char *cgdiff_version(void)
{
	return CG_VERSION;
}

const char *cgdiff_features(void)
{
	return CG_FEATURES;
}
