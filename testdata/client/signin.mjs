// What an MCP client needs in order to sign in by OAuth, with a person at the provider's pages played by fetch.
const redirectUrl = "http://127.0.0.1/callback";

export class SignIn {
  redirectUrl = redirectUrl;
  clientMetadata = { client_name: "test", redirect_uris: [redirectUrl], token_endpoint_auth_method: "none" };
  #saved = {};
  #cookies = new Map();

  constructor(login) {
    this.login = login;
  }

  clientInformation = () => this.#saved.client;
  saveClientInformation = (client) => void (this.#saved.client = client);
  tokens = () => this.#saved.tokens;
  saveTokens = (tokens) => void (this.#saved.tokens = tokens);
  codeVerifier = () => this.#saved.verifier;
  saveCodeVerifier = (verifier) => void (this.#saved.verifier = verifier);
  discoveryState = () => this.#saved.discovery;
  saveDiscoveryState = (discovery) => void (this.#saved.discovery = discovery);

  // Fills in the sign-in and consent forms, and keeps the parameters that the browser is sent back with.
  async redirectToAuthorization(url) {
    let body;
    while (!url.href.startsWith(redirectUrl)) {
      const headers = { cookie: [...this.#cookies.values()].join("; ") };
      const response = await fetch(url, { method: body ? "POST" : "GET", body, headers, redirect: "manual" });
      for (const cookie of response.headers.getSetCookie()) {
        this.#cookies.set(cookie.split("=")[0], cookie.split(";")[0]);
      }
      const page = await response.text();
      const prompt = page.match(/name="prompt" value="(\w+)"/)?.[1];
      if (!prompt && !response.headers.has("location")) throw new Error(`the provider said: ${page}`);
      body = prompt && new URLSearchParams({ prompt, login: this.login, password: "any" });
      url = prompt ? url : new URL(response.headers.get("location"), url);
    }
    this.callback = url.searchParams;
  }
}
