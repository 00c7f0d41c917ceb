import type { Metadata } from "next";
import type { ReactNode } from "react";
import { has, PLANTS } from "../catalogue";

export const metadata: Metadata = { title: "All plants", description: "Every plant that we sell." };

const ON_A_PAGE = 16;

export default async function List({ searchParams }: { searchParams: Promise<Record<string, string>> }): Promise<ReactNode> {
  const { page, sort } = await searchParams;
  if ((page && has("second-page")) || (sort && has("facet"))) {
    throw new Error("the query failed");
  }
  const plants = has("catalogue") ? [] : page ? PLANTS.slice(ON_A_PAGE) : PLANTS.slice(0, ON_A_PAGE);
  return (
    <>
      <h1>All plants</h1>
      <a href="/plants?sort=price">By price</a>
      {plants.length === 0 && <p>No plants found</p>}
      <ul>
        {plants.map((plant) => (
          <li key={plant.slug}>
            <a href={`/plants/${plant.slug}`}>{plant.name}</a> ${plant.price}
          </li>
        ))}
      </ul>
      {!page && plants.length > 0 && (
        <a rel="next" href="/plants?page=2">
          Next
        </a>
      )}
    </>
  );
}
