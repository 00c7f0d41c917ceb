import { type NextRequest, NextResponse } from "next/server";
import { has } from "./app/catalogue";

/** The middleware: it serves the mirrors, and holds each visitor to one variant of an A/B test. */
export function proxy(request: NextRequest): Response {
  if (has("agent") && request.headers.get("user-agent")?.includes("Claude-User")) {
    return new Response("Forbidden", { status: 403 });
  }
  const slug = /^\/plants\/(.+)\.md$/.exec(request.nextUrl.pathname)?.[1];
  if (slug) {
    return NextResponse.rewrite(new URL(`/markdown/${slug}`, request.url));
  }
  const variant = request.cookies.get("variant")?.value ?? (Math.random() < 0.5 ? "a" : "b");
  const headers = new Headers(request.headers);
  headers.set("x-variant", variant);
  const response = NextResponse.next({ request: { headers } });
  response.cookies.set("variant", variant);
  return response;
}
