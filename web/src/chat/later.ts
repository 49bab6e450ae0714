import { lazyRouteComponent } from "@tanstack/react-router";

/**
 * A new conversation needs neither the timeline nor Markdown. Unlike React's `lazy`, this shows no fallback once
 * its code has arrived, and the route to a conversation waits for that.
 */
export const ConversationView = lazyRouteComponent(() => import("./ConversationView"), "ConversationView");

export const loadConversationView = () => ConversationView.preload?.();
