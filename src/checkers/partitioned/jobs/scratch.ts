/** An array that one job after another uses. New ones would count toward the limit on memory until they were collected. */
export class Scratch {
  private words = new Int32Array(0);

  /** At least this many words, of which the first `kept` are as they were. */
  reserve(length: number, kept = 0): Int32Array {
    if (length > this.words.length) {
      const larger = new Int32Array(Math.ceil(1.5 * length));
      larger.set(this.words.subarray(0, kept));
      this.words = larger;
    }
    return this.words;
  }
}
