/* What one stage of a kernel takes from a command, in the form that every launcher reads. */
#ifndef GEN_KERNEL_INTERFACE_H
#define GEN_KERNEL_INTERFACE_H

#include "gen/kernel/placement.h"
#include "gen/text/names.h"

#include <solder/generated/kernel_info.h>

typedef struct {
    const PlacedKernel *placed;
    const KernelIr *ir;
    const char *name;   /* the kernel's, and a number if it has several stages */
    const char *prefix; /* of the op table's constants */
    solder_kernel_info info;

    /* In the order of `info`. The names are C identifiers, and all differ. */
    PortList ports;
    TextList port_names, layout_names, scalar_names;
    const char *call_name, *grid_name;
} KernelInterface;

/* `names` holds those of the kernel's other stages. */
KernelInterface *kernel_interface(Names *names, const PlacedKernel *placed, const char *prefix);

/* Places in `info`. The node is a NODE_SCALAR or a NODE_SIZE. */
int interface_port(const KernelInterface *kernel, const Port *port);
int interface_scalar(const KernelInterface *kernel, const Node *node);
int interface_term_count(const KernelInterface *kernel, const Axis *terms);

/* Whether one specialized kernel serves all of its values. */
bool scalar_varies(const solder_scalar_info *scalar);

/* The formats that a port's tensor may have, as a mask; SOLDER_ABSENT and SOLDER_BLOCKS are not
 * among them. */
unsigned port_formats(const Port *port);

/* The op table's name of a format up to SOLDER_I64. */
const char *format_type_name(solder_format format);

#endif
