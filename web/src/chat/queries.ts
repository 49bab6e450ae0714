import { queryOptions, useMutation } from "@tanstack/react-query";
import { cache, refresh } from "@/api/cache";
import { api, unwrap } from "@/api/client";
import type { Conversation, EventPage } from "@/api/schema";

const LISTED = 200;

/** The options that address a conversation: `api.POST(path, at(id))`. */
export const at = (conversation: string) => ({ params: { path: { conversation } } });

export const conversationQuery = (id: string) =>
  queryOptions({
    queryKey: ["conversations", "one", id],
    queryFn: () => unwrap(api.GET("/api/v1/conversations/{conversation}", at(id))),
  });

export const conversationsQuery = (project: string, agent: string) =>
  queryOptions({
    queryKey: ["conversations", "with", agent],
    queryFn: () =>
      unwrap(
        api.GET("/api/v1/projects/{project}/conversations", {
          params: { path: { project }, query: { agent, limit: LISTED } },
        }),
      ).then((page) => page.conversations),
  });

export function readPage(conversation: string, before?: number, limit?: number): Promise<EventPage> {
  const params = { path: { conversation }, query: { before, limit } };
  return unwrap(api.GET("/api/v1/conversations/{conversation}/events", { params }));
}

/** The stream carries on from wherever this ends, so it is never stale. */
export const tailQuery = (id: string) =>
  queryOptions({ queryKey: ["fixed", "tail", id], queryFn: () => readPage(id), gcTime: 5_000 });

export function prefetchConversation(id: string) {
  void cache.prefetchQuery(conversationQuery(id));
  void cache.prefetchQuery(tailQuery(id));
}

export const refreshConversations = () => refresh("conversations");

export const useStop = (id: string) =>
  useMutation({
    mutationFn: () => unwrap(api.POST("/api/v1/conversations/{conversation}/stop", at(id))),
    onSuccess: refreshConversations,
  });

/** So that one which was just made opens with no wait. */
export function seed(conversation: Conversation) {
  cache.setQueryData(conversationQuery(conversation.id).queryKey, conversation);
}

export const isBusy = ({ status }: Pick<Conversation, "status">) =>
  status === "working" || status === "waiting" || status === "interrupted";
