import { workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

let client: LanguageClient | undefined;

export async function activate(): Promise<void> {
  const command: string = workspace.getConfiguration("spine").get("path", "spine");
  // A policy may name any YAML or JSON file. The server passes over those that none does.
  const documentSelector = [{ scheme: "file", pattern: "**/*.{yaml,yml,json}" }];
  client = new LanguageClient("spine", "Spine", { command, args: ["lsp"] }, { documentSelector });
  await client.start();
}

export async function deactivate(): Promise<void> {
  await client?.stop();
}
