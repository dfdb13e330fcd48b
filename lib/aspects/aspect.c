#include "aspects/aspect.h"

struct cgdiff_binaries *cg_binaries_of(struct cg_aspect_context *context, int side)
{
	if (!context->binaries[side] && !cg_failed(context->err))
		cgdiff_binaries_new(&context->binaries[side], context->sides[side]->trace,
				    context->options->binaries[side], context->err);
	return context->binaries[side];
}
