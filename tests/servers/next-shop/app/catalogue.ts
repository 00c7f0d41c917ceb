import { readFileSync } from "node:fs";

export interface Plant {
  slug: string;
  name: string;
  price: number;
}

const GENERA = ["Calathea", "Monstera", "Pothos", "Peperomia", "Dracaena", "Hoya"];
const FORMS = ["dwarf", "giant", "silver", "trailing"];

export const PLANTS: Plant[] = GENERA.flatMap((genus) => FORMS.map((form) => `${genus} ${form}`)).map((name, place) => ({
  slug: name.toLowerCase().replace(" ", "-"),
  name,
  price: 10 + place,
}));

/** A test writes the name of a loss into this file, so that one build serves for all of them. */
export function has(loss: string): boolean {
  return readFileSync("loss.txt", "utf8") === loss;
}

export function about(plant: Plant): string {
  return `The ${plant.name} likes a bright place. Water your ${plant.name} once a week, and repot the ${plant.name} each spring.`;
}

export function review(plant: Plant): string {
  return `My ${plant.name} came well packed, and the ${plant.name} has put out new leaves every month since then.`;
}

export function stock(): number {
  return 2 + Math.floor(Math.random() * 90);
}
