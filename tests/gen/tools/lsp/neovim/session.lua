-- Runs in Neovim, on an empty rule file that is never saved.
local PATIENCE = 20000

local function await(what, condition)
  assert(vim.wait(PATIENCE, condition, 10), "waited in vain for " .. what)
end

local function ask(method, line, byte)
  vim.api.nvim_win_set_cursor(0, { line, byte })
  local params = vim.lsp.util.make_position_params(0, "utf-16")
  local _, answer = next(vim.lsp.buf_request_sync(0, "textDocument/" .. method, params, PATIENCE))
  return assert(answer.result, "no answer to " .. method)
end

local function assert_highlight(line, column, group)
  local found = vim.fn.synIDattr(vim.fn.synID(line, column, 1), "name")
  assert(found == group, ("%d:%d is %s, not %s"):format(line, column, found, group))
end

local function session()
  local test = 'test "é😀" { output nag(input f32[4]) expect r absent }'
  vim.api.nvim_buf_set_lines(0, 0, -1, true, {
    "use ggml",
    "rule r { state = rms_norm(x) // note",
    "generate(in x: f32, out state) }",
    test,
  })
  assert_highlight(2, 1, "solderKeyword")
  assert_highlight(2, 10, "solderName")
  assert_highlight(2, 18, "solderCall")
  assert_highlight(2, 33, "solderComment")
  assert_highlight(3, 1, "solderKeyword")
  assert_highlight(3, 10, "solderModifier")
  assert_highlight(3, 16, "solderType")

  await("the unknown op", function()
    local first = vim.diagnostic.get(0)[1]
    return first and first.message:find("'nag'")
  end)
  local fault = vim.diagnostic.get(0)[1]
  assert(test:sub(fault.col + 1, fault.end_col) == "nag", "the mark is at byte " .. fault.col)
  vim.api.nvim_buf_set_text(0, 3, fault.col, 3, fault.end_col, { "neg" })
  await("no diagnostics", function()
    return #vim.diagnostic.get(0) == 0
  end)

  assert(ask("hover", 4, fault.col).contents.value:find("neg(x)", 1, true), "hover")
  assert(ask("definition", 2, 18).uri:find("/ggml.solder$"), "definition")
  local offered = vim.tbl_map(function(item)
    return item.label
  end, ask("completion", 2, 18))
  assert(vim.tbl_contains(offered, "soft_max"), "completion")

  vim.lsp.util.apply_text_edits(ask("formatting", 1, 0), vim.fn.bufnr(), "utf-16")
  assert(vim.fn.getline(4) == "    state = rms_norm(x) // note", "formatted: " .. vim.fn.getline(4))
end

local fine, fault = pcall(session)
if fine then
  io.stdout:write("done")
  vim.cmd("qall!")
else
  io.stderr:write(fault)
  vim.cmd("cquit")
end
