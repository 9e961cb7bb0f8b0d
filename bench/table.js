/** Prints Markdown tables a row at a time, since a row can take a minute. */

export function heading(title, ...columns) {
  console.log(`\n### ${title}\n`);
  row(...columns);
  row(...columns.map(() => "---"));
}

export function row(...cells) {
  console.log(`| ${cells.join(" | ")} |`);
}

export const whole = (number) => Math.round(number).toLocaleString("en-US");
export const time = ({ seconds }) => `${seconds.toFixed(2)} s`;
export const times = (ratio) => `${ratio.toFixed(1)}×`;
export const mebibytes = ({ bytes }) => `${whole(bytes / 2 ** 20)} MiB`;
export const perState = ({ bytes }, states) => `${whole(bytes / states)} B`;
