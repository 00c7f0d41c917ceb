import type { Metadata } from "next";
import { headers } from "next/headers";
import type { ReactNode } from "react";
import { has } from "./catalogue";

export const metadata: Metadata = { title: "Greenhouse", description: "Plants for rooms and offices." };

export default async function Home(): Promise<ReactNode> {
  const showsTheForm = (await headers()).get("x-variant") === "a" && !has("form");
  return (
    <>
      <h1>Greenhouse</h1>
      <p>We grow plants for rooms and offices, and send them to your door within three days of your order.</p>
      <p>Each comes in a pot of its own, with a card that says how much light and water it wants.</p>
      {showsTheForm && (
        <form action="/subscribe" method="post">
          <label>
            Email <input name="email" type="email" />
          </label>
          <button type="submit">Subscribe</button>
        </form>
      )}
    </>
  );
}
