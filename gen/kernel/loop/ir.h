/* The loop IR: one kernel as typed expressions in structured statements. It holds no text of any
 * language, only the names that the author would like to see. */
#ifndef GEN_KERNEL_LOOP_IR_H
#define GEN_KERNEL_LOOP_IR_H

#include "gen/expr/operator.h"
#include "grammar/arena.h"

#include <solder/generated/arguments.h>

typedef struct LoopFunction LoopFunction;
typedef struct LoopStatement LoopStatement;
typedef struct LoopNode LoopNode;
typedef const LoopNode *LoopExpr; /* has no side effect, so it may stand in many places */

/* ---- Types ---- */

typedef enum {
    LOOP_BOOL,
    LOOP_I32,
    LOOP_I64,
    LOOP_F32,
    LOOP_BUFFER, /* an integer added to it moves it by bytes, or on a CPU by floats */
    LOOP_SCALARS
} LoopScalar;

typedef struct {
    LoopScalar scalar;
    bool is_vector; /* of as many lanes as the function has */
} LoopType;

#define SCALAR_OF(scalar) ((LoopType){scalar, false})
#define VECTOR_OF(scalar) ((LoopType){scalar, true})

/* ---- Arguments: the members of one struct ---- */

/* A struct of <solder/generated/arguments.h>, and one of its members. */
typedef struct {
    const char *name;
    size_t bytes, alignment;
} LoopRecord;

typedef struct {
    const char *name;
    size_t offset;
    LoopScalar scalar;
} LoopField;

typedef struct {
    const char *name;
    const LoopRecord *record; /* or NULL, and then it is a */
    LoopScalar scalar;
    int count;         /* above 0 for an array */
    size_t offset;     /* in the struct */
    bool varies;       /* between the calls that one specialized kernel serves */
    bool is_sliced;    /* its buffers all lie in one tensor, and the first is the lowest */
    const char *known; /* its value, if the function is specialized for that */
} LoopArgument;
typedef LIST(const LoopArgument *) LoopArgumentList;

size_t loop_scalar_bytes(LoopScalar scalar);
size_t loop_argument_stride(const LoopArgument *argument);

/* ---- Expressions ---- */

typedef struct {
    const char *name; /* a wish */
    LoopType type;
    int count;      /* above 0 for an array */
    bool is_shared; /* by a workgroup; otherwise each thread has its own */
    bool is_mutable;
    size_t index;  /* in its function */
    LoopExpr root; /* of a buffer: see loop_buffer_root() */
} LoopVariable;

typedef enum {
    BUILTIN_LANES,
    BUILTIN_LANE_NUMBERS, /* the vector 0, 1, 2… */
    BUILTIN_THREAD_X,
    BUILTIN_THREAD_Y,
    BUILTIN_GROUP_X,
    BUILTIN_GROUP_Y,
    BUILTIN_GROUP_Z,
    BUILTIN_SHARED, /* a buffer of the function's `shared_bytes` */
    BUILTIN_COUNT
} LoopBuiltin;

/* A word is an I32 that holds four bytes. */
typedef enum {
    INTRINSIC_DOT_BYTES,   /* operands[2], plus the products of the signed bytes of two words */
    INTRINSIC_PICK_BYTES,  /* four of the eight bytes of two words, by the digits of operands[2] in
                              base 16 */
    INTRINSIC_SHIFT_WORDS, /* the word that starts operands[2] bits, below 32, into two words */
    INTRINSIC_PACK_BYTES,  /* four floats, each rounded to the nearest signed byte */
    INTRINSIC_HOLD,        /* an integer, which is computed here and not where it is first used */
    INTRINSIC_LOOK_UP /* on a CPU: a buffer's elements by a vector of numbers, a count and a format
                       */
} LoopIntrinsic;

typedef enum {
    LOOP_CONSTANT, /* integer or real; `name` is what a header calls it, or NULL */
    LOOP_VARIABLE, /* variable[operands[0]] */
    LOOP_ARGUMENT, /* argument[operands[0]].field[operands[1]] */
    LOOP_BUILTIN,
    LOOP_OPERATION, /* op, on operands of one type */
    LOOP_SELECT,    /* by a scalar, only the chosen side is evaluated */
    LOOP_CONVERT,   /* to another scalar, or from a scalar to a vector of it */
    LOOP_ROUND,     /* to what `format` can hold */
    LOOP_LOAD, /* of `format`, from a buffer at an offset in elements; operands[2] lanes only */
    LOOP_INTRINSIC,
    LOOP_LANE,        /* number `integer` of a vector */
    LOOP_FIRST_LANES, /* a vector that is true in so many */
    LOOP_ACROSS_LANES /* op, which is ADD or MAX, over the lanes of a vector */
} LoopKind;

enum { MAX_LOOP_OPERANDS = 4 };

/* An index, a field or a count of lanes that does not apply is NULL. */
struct LoopNode {
    LoopKind kind;
    LoopType type;
    LoopExpr operands[MAX_LOOP_OPERANDS];
    LoopFunction *function;
    int64_t integer;
    float real;
    const char *name;
    Operator op;
    solder_format format;
    LoopBuiltin builtin;
    LoopIntrinsic intrinsic;
    LoopVariable *variable;
    const LoopArgument *argument;
    const LoopField *field;
};

/* ---- Statements ---- */

typedef LIST(LoopStatement *) LoopBlock;

typedef enum {
    LOOP_DEFINE,   /* target = value; without a value it holds nothing yet */
    LOOP_ASSIGN,   /* target = value */
    LOOP_STORE,    /* target is a LOOP_LOAD; if `test` holds, the value may go past the caches */
    LOOP_IF,       /* test, body, otherwise */
    LOOP_FOR,      /* target goes from value to below `end`, by `step` */
    LOOP_SUBGROUP, /* defines target as `op` over `value` in each run of `end` threads, a power of
                    * two; BIT_OR is over the two whose numbers differ in the bit `end`. All threads
                    * of a subgroup must reach it together. Without bulk copies all of the workgroup
                    * must, since a device with narrower subgroups uses barriers. */
    LOOP_BARRIER,  /* all threads of a workgroup must reach it together */
    LOOP_WAIT,     /* for the kernels before this one, which may have started early */
    LOOP_RELEASE,  /* lets the kernels after this one start early */
    LOOP_COPY,  /* starts to copy `end` bytes from the buffer `value` to `target`, in shared memory,
                 * as the next copy of the slot `step`; `test` says whether it is the slot's first */
    LOOP_AWAIT, /* the copy number `end` of the slot `step`, which started before some barrier */
    LOOP_PREFETCH /* target is a LOOP_LOAD, which may be out of bounds */
} LoopAction;

struct LoopStatement {
    LoopAction action;
    LoopExpr target, value, test, end, step;
    Operator op;
    int unroll;          /* how many iterations to write out; 0 leaves it to the compiler */
    const char *comment; /* starts a paragraph; or NULL */
    LoopBlock body, otherwise;
};

enum { COPY_SLOTS = 16, COPY_SLOT_BYTES = 128 };

struct LoopFunction {
    Arena *arena;
    int lanes;           /* or 0 for as many as the target's widest vector has */
    int most_threads;    /* in a workgroup; 0 on a CPU */
    size_t shared_bytes; /* of which the first COPY_SLOT_BYTES are the target's own */
    int resident_groups; /* so many should fit a multiprocessor; or 0 */
    LoopArgumentList arguments;
    LIST(LoopVariable *) variables;
    LoopBlock body;

    /* While it is built. */
    const char *known; /* to specialize it: the values of the arguments that are declared next */
    LoopBlock prologue;
    LIST(LoopBlock *) open; /* statements are added to the last */
    const char *comment;    /* for the next one */
};

/* ---- Passes ---- */

/* Removes what no store depends on. */
void loop_prune(LoopFunction *function);

/* Returns NULL, or what is wrong: a variable that is read where its definition does not dominate,
 * or types that do not fit. Nothing may be printed or run from a function that is wrong. */
const char *loop_verify(const LoopFunction *function);

#endif
