#include "tests/runtime/host/ggml/fixture.h"

static bool is_hit(Host *host, struct ggml_cgraph *graph)
{
    const size_t before = host->ledger.calls;
    ck_assert_ptr_nonnull(solder_ggml_plan(host->fusion, graph));
    return host->ledger.calls == before;
}

TEST(a_hit_allocates_nothing_and_keeps_the_attachment)
{
    Host host;
    host_open(&host, NO_USE_COUNTS);
    Model model = placed_block();
    ck_assert(!is_hit(&host, model.graph));
    *solder_ggml_attachment(host.fusion) = &host;
    ck_assert(is_hit(&host, model.graph));
    ck_assert_ptr_eq(*solder_ggml_attachment(host.fusion), &host);
    model_free(&model);
    host_close(&host);
    ck_assert_int_eq(host.detached, 1);
}
END_TEST

TEST(a_graph_rebuilt_elsewhere_hits_and_gets_its_own_tensors)
{
    Host host;
    host_open(&host, NO_USE_COUNTS);
    Model first = placed_block(), second = placed_block();
    ck_assert(!is_hit(&host, first.graph));
    *solder_ggml_attachment(host.fusion) = &host;
    model_free(&first);
    ck_assert(is_hit(&host, second.graph));
    ck_assert_ptr_null(*solder_ggml_attachment(host.fusion));
    ck_assert_int_eq(host.detached, 1);

    const solder_plan *plan = solder_ggml_plan(host.fusion, second.graph);
    ck_assert_ptr_eq(backend_add_rms_mul_args(solder_plan_at(plan, 0)).w, second.w);
    ck_assert_ptr_eq(solder_command_node(solder_plan_at(plan, 1)), second.last);
    model_free(&second);
    host_close(&host);
}
END_TEST

enum { CHANGES = 14 };

static void change(Model *model, int which)
{
    switch (which) {
    case 0:
        model->norm->op_params[0]++;
        break;
    case 1:
        model->norm->op_params[15] = 1;
        break;
    case 2:
        model->norm->op = GGML_OP_NORM;
        break;
    case 3:
        ggml_set_output(model->norm);
        break;
    case 4:
        model->w->flags = 0;
        break;
    case 5:
        model->w->type = GGML_TYPE_I32;
        break;
    case 6:
        model->w->ne[0] = 1;
        break;
    case 7:
        model->w->nb[0] = 0;
        break;
    case 8:
        model->last->src[0] = model->norm;
        break;
    case 9:
        model->sum->src[1] = model->a;
        break;
    case 10:
        model->scaled->data = model->a->data;
        break;
    case 11:
        model->last->view_src = model->scaled;
        break;
    case 12:
        model->w->buffer = NULL;
        break;
    default:
        ggml_graph_add_node(model->graph, ggml_view_1d(model->context, model->a, 1, 0));
    }
}

TEST_EACH(a_changed_graph_is_planned_afresh, 2 * CHANGES)
{
    Host host;
    host_open(&host, NO_USE_COUNTS);
    Model first = placed_block(), second = placed_block();
    Model *changed = _i < CHANGES ? &first : &second;
    ck_assert(!is_hit(&host, first.graph));
    change(changed, _i % CHANGES);
    ck_assert(!is_hit(&host, changed->graph));
    ck_assert(is_hit(&host, changed->graph));
    model_free(&first);
    model_free(&second);
    host_close(&host);
}
END_TEST

TEST(new_aliasing_takes_a_fusion_away)
{
    Host host;
    host_open(&host, NO_USE_COUNTS);
    Model model = placed_block();
    ck_assert_str_eq(planned_kernels(&host, model.graph), "add_rms_mul neg");
    model.scaled->data = model.a->data;
    ck_assert_str_eq(planned_kernels(&host, model.graph), "add rms_mul neg");
    model_free(&model);
    host_close(&host);
}
END_TEST

TEST(a_uid_stands_for_its_graph)
{
    Host host;
    host_open(&host, NO_USE_COUNTS);
    Model model = placed_block();
    host.uid = 7;
    ck_assert(!is_hit(&host, model.graph));
    host.uid = 8;
    ck_assert(is_hit(&host, model.graph));
    ggml_set_output(model.norm);
    ck_assert(is_hit(&host, model.graph));
    host.uid = 9;
    ck_assert_str_eq(planned_kernels(&host, model.graph), "add rms_norm mul neg");
    model_free(&model);
    host_close(&host);
}
END_TEST

TEST(the_cache_is_bounded_and_keeps_what_is_in_use)
{
    Host host;
    host_open(&host, NO_USE_COUNTS);
    Model steady = placed_block(), changing = placed_block();
    size_t halfway = 0;
    ck_assert(!is_hit(&host, steady.graph));
    for (int i = 1; i <= 1200; i++) {
        changing.norm->op_params[0]++;
        ck_assert(!is_hit(&host, changing.graph));
        ck_assert(i % 100 || is_hit(&host, steady.graph));
        halfway = i == 600 ? host.ledger.live_bytes : halfway;
    }
    ck_assert_uint_eq(host.ledger.live_bytes, halfway);
    model_free(&steady);
    model_free(&changing);
    host_close(&host);
}
END_TEST
