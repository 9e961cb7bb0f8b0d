/** Editors type into one Yjs text, and its binary updates cross a network that reorders them. */
import { atQuiescence, cluster, defineSpec, every, live, type LiveContext, sometimes } from "everyrun";
import { Doc } from "yjs";
import { syncByFlag, syncByOrigin } from "./sync.js";

type Message = { type: "UPDATE"; update: Uint8Array };

export default defineSpec({
  name: "yjs",
  description: "Collaborative editing with Yjs, and the application's code that passes its updates around",
  params: { editors: 2, edits: 3 },
  ranges: { editors: { min: 2, max: 26 } },
  engines: { "by-origin": syncByOrigin, "by-flag": syncByFlag },
  engineDescriptions: {
    "by-origin": "Tells a peer's update from a local one by the origin of its transaction",
    "by-flag": "Sets a flag to skip the next update event",
  },
  scenarios: { "two-editors": { expect: { "by-flag": ["converges"] } } },
  model({ params, engine: sync }) {
    const editor = live(({ self, ids, broadcast }: LiveContext<Message>) => {
      const doc = new Doc();
      const text = doc.getText();
      const receive = sync(doc, (update) => broadcast({ type: "UPDATE", update }));
      const letter = String.fromCharCode("a".charCodeAt(0) + ids().indexOf(self));
      return {
        view: () => ({ text: text.toString() }),
        on: { UPDATE: ({ update }) => receive(update) },
        actions: { type: { budget: params.edits, optional: true, run: () => text.insert(0, letter) } },
      };
    });
    return cluster({
      roles: { editor: { ...editor, count: params.editors } },
      network: { order: "unordered" },
    }).properties({
      converges: atQuiescence(({ nodes: { editor } }) =>
        every(editor, ({ state }) => state.text === editor[0].state.text),
      ),
      "edits-are-merged": sometimes(({ nodes }) => new Set(nodes.editor[0].state.text).size > 1),
    });
  },
});
