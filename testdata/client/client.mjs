// Lists tools and makes calls with the official TypeScript SDK, a line of output for each.
//
//   node client.mjs 1|2 URL|BINARY [TOOL JSON]...
//
// SDK 1 speaks the 2025 revisions, and SDK 2 is told to speak the newest. TOKEN is the bearer token;
// with LOGIN instead, the client finds the OAuth provider and signs in under that name.
import { SignIn } from "./signin.mjs";

const [major, target, ...calls] = process.argv.slice(2);

const modules = {
  1: ["sdk/client/index.js", "sdk/client/streamableHttp.js", "sdk/client/stdio.js"],
  2: ["client", "client/stdio"],
}[major];
const sdk = Object.assign({}, ...(await Promise.all(modules.map((name) => import(`@modelcontextprotocol/${name}`)))));

const signIn = process.env.LOGIN && new SignIn(process.env.LOGIN);
const credentials = signIn ? { authProvider: signIn } : { requestInit: { headers: { Authorization: `Bearer ${process.env.TOKEN}` } } };
const newTransport = () =>
  target.includes("://")
    ? new sdk.StreamableHTTPClientTransport(new URL(target), credentials)
    : new sdk.StdioClientTransport({ command: target, env: process.env, stderr: "ignore" });

const options = major === "2" ? { versionNegotiation: { mode: { pin: "2026-07-28" } } } : {};
const newClient = () => new sdk.Client({ name: "test", version: "1" }, options);
if (signIn) {
  const refused = newTransport();
  await newClient()
    .connect(refused)
    .catch((error) => {
      if (!signIn.callback) throw error;
    });
  await refused.finishAuth(major === "2" ? signIn.callback : signIn.callback.get("code"));
}
const client = newClient();
await client.connect(newTransport());

const { tools } = await client.listTools();
console.log(tools.map((tool) => tool.name).join(" "));
for (let i = 0; i < calls.length; i += 2) {
  const result = await client.callTool({ name: calls[i], arguments: JSON.parse(calls[i + 1]) });
  console.log((result.isError ? "error: " : "") + result.content.map((block) => block.text).join(" "));
}
await client.close();
