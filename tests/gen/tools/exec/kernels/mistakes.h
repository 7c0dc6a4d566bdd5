/* A kernel here is right, but for the mistake that $MISTAKE names. */
#include "fusion.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int makes(const char *mistake)
{
    const char *chosen = getenv("MISTAKE");
    return chosen && strcmp(chosen, mistake) == 0;
}
