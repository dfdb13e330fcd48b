/* The readings, besides those of value_plan.h, that say where a run took place. Each is a path. */
#ifndef CG_WIRE_CIRCUMSTANCES_H
#define CG_WIRE_CIRCUMSTANCES_H

#include "wire/value_plan.h"

enum {
	CG_READING_FOLDER = 16,  /* In which an image starts. */
	CG_READING_PROGRAM_FILE, /* The image's executable, with links followed. */
	CG_READING_SOURCE_FILE,  /* Of a function that is called. */
};

#endif
