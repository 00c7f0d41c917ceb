import { about, has, PLANTS, review, stock } from "../../catalogue";

export async function GET(_: Request, { params }: { params: Promise<{ slug: string }> }): Promise<Response> {
  const { slug } = await params;
  const plant = PLANTS.find((one) => one.slug === slug);
  if (!plant || has("mirrors")) {
    return new Response("Not found", { status: 404 });
  }
  const price = has("price") && plant === PLANTS[20] ? plant.price - 1 : plant.price;
  const blocks = [`# ${plant.name}`, about(plant), `It costs $${price}.`, `We have ${stock()} plants in stock.`, "## Reviews", review(plant)];
  return new Response(blocks.join("\n\n"), { headers: { "content-type": "text/markdown; charset=utf-8" } });
}
