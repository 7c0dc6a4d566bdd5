// Starts `solder lsp`. Highlighting works without this file.
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  const command = vscode.workspace.getConfiguration("solder").get("path");
  client = new LanguageClient(
    "solder",
    "Solder",
    { command, args: ["lsp"] },
    { documentSelector: [{ language: "solder" }] },
  );
  return client.start();
};

exports.deactivate = () => client?.stop();
