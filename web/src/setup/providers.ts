import { refresh } from "@/api/cache";
import { api, unwrap } from "@/api/client";
import type { NewProvider, Provider } from "@/api/schema";

/** Asks for its models, which the picker then offers. */
export async function testProvider({ id }: Provider) {
  const params = { path: { provider: id } };
  const tested = await unwrap(api.POST("/api/v1/providers/{provider}/check", { params }));
  await refresh("providers");
  return tested;
}

export async function storeProvider(body: NewProvider, replacing?: Provider) {
  const stored = await unwrap(
    replacing
      ? api.PATCH("/api/v1/providers/{provider}", {
          params: { path: { provider: replacing.id } },
          body: { url: body.url, key: body.key },
        })
      : api.POST("/api/v1/providers", { body }),
  );
  await refresh("providers");
  return stored;
}

/** It is tried first, so a mistyped key is never stored and never replaces one that works. */
export async function connectProvider(body: NewProvider, replacing?: Provider) {
  await api.POST("/api/v1/providers/check", { body });
  return testProvider(await storeProvider(body, replacing));
}

export const countModels = ({ models }: Provider) =>
  models.length === 1 ? "1 model" : `${models.length} models`;
