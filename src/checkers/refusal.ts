/** A search cannot start or go on, through no fault of the spec. The message names the cause and the remedy. */
export class Refusal extends Error {
  override name = "Refusal";
}
