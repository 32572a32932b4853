// What can come next in a question. The server does the real parsing.
import { matching } from "./combobox.js";

const WORD = String.raw`[\p{L}\p{N}_.]`;
const QUOTED = /`[^`]*`|'[^']*'|"[^"]*"/g;
const LAST_WORD = new RegExp(`${WORD}*$`, "u");
const BEFORE_A_STATE = new RegExp(
  String.raw`((?:\x60[^\x60]*\x60)+|${WORD}+)\s*(?:==?|!=|≠|(?:\snot)?\sin\s*\([^)]*)\s*$`,
  "iu",
);
const KEYWORDS = ["and", "or", "not", "xor", "implies", "iff", "in", "count(", "do("];

/** Where the word being typed starts in `text`, and what could stand in its place. */
export function completions(nodes, text) {
  const openQuote = text.replace(QUOTED, (quoted) => "_".repeat(quoted.length)).search(/[`'"]/);
  const start = openQuote >= 0 ? openQuote : text.search(LAST_WORD);
  const typed = text.slice(start + (openQuote >= 0));
  const name = text.slice(0, start).match(BEFORE_A_STATE)?.[1];
  const node = nodes.find((n) => n.spelling === name) ?? nodes.find((n) => n.name.toLowerCase() === name?.toLowerCase());
  const states = node?.states.map((state, at) => ({ text: state, spelling: node.state_spellings[at], hint: node.name }));
  const variables = nodes.map((n) => ({ text: n.name, spelling: n.spelling, hint: n.states.slice(0, 4).join(", ") }));
  const keywords = KEYWORDS.filter((word) => word.startsWith(typed)).map((word) => ({ text: word, spelling: word }));
  const others = typed || openQuote >= 0 || !text ? [...matching(variables, typed), ...keywords] : [];
  const ofNode = matching(states ?? [], typed);
  return { start, items: ofNode.length ? ofNode : others };
}
