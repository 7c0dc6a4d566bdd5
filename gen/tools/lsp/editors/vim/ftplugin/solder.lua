-- Neovim starts `solder lsp` for each rule file. Set vim.g.solder_path if it is not on PATH.
local config = { name = "solder", cmd = { vim.g.solder_path or "solder", "lsp" } }
if vim.fn.executable(config.cmd[1]) == 0 then
  return
end

vim.bo.omnifunc = "v:lua.vim.lsp.omnifunc"
if vim.lsp.start then
  vim.lsp.start(config)
else -- before Neovim 0.8
  vim.g.solder_client = vim.g.solder_client or vim.lsp.start_client(config)
  vim.lsp.buf_attach_client(0, vim.g.solder_client)
end
