import type { Metadata } from "next";
import { notFound } from "next/navigation";
import { type ReactNode, Suspense } from "react";
import { about, has, PLANTS, type Plant, review, stock } from "../../catalogue";

interface Props {
  params: Promise<{ slug: string }>;
}

async function plantOf({ params }: Props): Promise<Plant> {
  const { slug } = await params;
  return PLANTS.find((plant) => plant.slug === slug) ?? notFound();
}

export async function generateMetadata(props: Props): Promise<Metadata> {
  const plant = await plantOf(props);
  return {
    title: plant.name,
    description: about(plant),
    robots: has("noindex") ? "noindex" : undefined,
    alternates: { canonical: `https://example.com/plants/${plant.slug}`, types: { "text/markdown": `/plants/${plant.slug}.md` } },
  };
}

async function Reviews({ plant }: { plant: Plant }): Promise<ReactNode> {
  await new Promise((resolve) => setTimeout(resolve, 5));
  if (has("reviews")) {
    throw new Error("the reviews are down");
  }
  return <p>{review(plant)}</p>;
}

export default async function Product(props: Props): Promise<ReactNode> {
  const plant = await plantOf(props);
  const others = PLANTS.filter((other) => other !== plant);
  const first = Math.floor(Math.random() * (others.length - 3));
  return (
    <>
      <h1>{plant.name}</h1>
      <p>{about(plant)}</p>
      <p>It costs ${plant.price}.</p>
      <p>We have {stock()} plants in stock.</p>
      <h2>Reviews</h2>
      <Suspense fallback={<p>Loading reviews…</p>}>
        <Reviews plant={plant} />
      </Suspense>
      <h2>Related</h2>
      <ul>
        {others.slice(first, first + 3).map((other) => (
          <li key={other.slug}>
            <a href={`/plants/${other.slug}`}>{other.name}</a> ${other.price}
          </li>
        ))}
      </ul>
    </>
  );
}
