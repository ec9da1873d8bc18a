// A real OAuth provider on loopback, which lets clients register and issues JWT access tokens.
// Whoever signs in as "suzy" gets the claim "customer": "SUZY".
//
//   node provider.mjs
import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import Provider from "oidc-provider";

const server = createServer().listen(0, "127.0.0.1");
await once(server, "listening");
const issuer = `http://127.0.0.1:${server.address().port}`;

const provider = new Provider(issuer, {
  jwks: { keys: [generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ format: "jwk" })] },
  scopes: ["openid", "offline_access", "bookings"],
  features: {
    registration: { enabled: true },
    resourceIndicators: {
      getResourceServerInfo: (_, resource) => ({ scope: "bookings", audience: resource, accessTokenFormat: "jwt" }),
    },
  },
  extraTokenClaims: (_, token) => ({ customer: token.accountId.toUpperCase() }),
});
server.on("request", provider.callback());
process.on("SIGTERM", () => process.exit(0));
console.log("issuer", issuer);
