//! The manual's set-up lines, in a real Neovim.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use super::*;
use crate::manual::blocks;

/// It types, and prints what the editor then shows.
const SESSION: &str = r#"
local seen = {}
local function codes(buffer)
  return table.concat(vim.tbl_map(function(found) return found.code end, vim.diagnostic.get(buffer)), ",")
end
local function await(what, condition)
  assert(vim.wait(120000, condition, 10), what .. ": " .. vim.inspect(vim.diagnostic.get()))
end
local function ask(method)
  local params = vim.lsp.util.make_position_params(0, "utf-16")
  return select(2, next(vim.lsp.buf_request_sync(0, "textDocument/" .. method, params, 120000))).result
end

vim.cmd.edit(vim.fn.fnameescape("a policy/tables/price.dmn.yaml"))
local table_buffer = vim.api.nvim_get_current_buf()
await("the server", function() return #vim.lsp.get_clients({ bufnr = 0 }) == 1 end)

vim.cmd("13delete")
await("a gap", function() return codes(0) == "gap" end)
vim.api.nvim_win_set_cursor(0, { 11, 0 })
vim.lsp.buf.code_action({ apply = true })
await("the new rule", function() return vim.fn.line("$") == 14 end)
seen.rule = vim.fn.getline(14)

vim.cmd([[14s/fee: , speed: /fee: 3, speed: slow/]])
await("a false invariant", function() return codes(0) == "" and codes(nil) == "invariant" end)
seen.invariant_in = vim.fs.basename(vim.api.nvim_buf_get_name(vim.diagnostic.get()[1].bufnr))

vim.api.nvim_win_set_cursor(0, { 7, 35 })
seen.hover = ask("hover").contents.value
seen.members = vim.tbl_map(function(item) return item.label end, ask("completion"))
vim.lsp.buf.definition()
await("the schema", function() return vim.api.nvim_get_current_buf() ~= table_buffer end)
seen.definition = vim.fn.expand("%:t") .. ":" .. vim.fn.line(".")
seen.is_unsaved = vim.bo[table_buffer].modified
io.stdout:write(vim.json.encode(seen))
"#;

#[test]
#[ignore = "needs Neovim 0.11"]
fn neovim_shows_findings_and_applies_a_fix() {
    let folder = policy().with("session.lua", blocks("docs/editors.md", "lua")[0].clone() + SESSION);
    let programs = Path::new(env!("CARGO_BIN_EXE_spine")).parent().unwrap();
    let mut neovim = Command::new("nvim");
    neovim.args(["--headless", "--clean", "-n", "-l", "session.lua"]).current_dir(folder.path(""));
    neovim.env("PATH", format!("{}:{}", programs.display(), std::env::var("PATH").unwrap()));
    let ran = neovim.env("XDG_STATE_HOME", folder.path("state")).output().unwrap();
    assert!(ran.status.success(), "{}", String::from_utf8_lossy(&ran.stderr));
    assert_eq!(
        serde_json::from_slice::<Value>(&ran.stdout).unwrap(),
        json!({
            "rule": r#"  - {when: {zone: '"abroad"'}, then: {fee: , speed: }}"#,
            "invariant_in": "workflow.yaml",
            "hover": "zone (field)\none of \"home\", \"abroad\", \"far away\"",
            "members": ["kg", "zone", "lines"],
            "definition": "order.json:6",
            "is_unsaved": true,
        })
    );
}
