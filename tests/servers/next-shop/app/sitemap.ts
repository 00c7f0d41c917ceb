import type { MetadataRoute } from "next";
import { PLANTS } from "./catalogue";

export default function sitemap(): MetadataRoute.Sitemap {
  return ["/", "/plants", ...PLANTS.map((plant) => `/plants/${plant.slug}`)].map((path) => ({ url: `https://example.com${path}` }));
}
