// A reply as it grows. Only what has changed is touched, because laying a long one out again takes many frames.

import { parse } from "./html.js";

const HOLDS_TEXT = "p, pre, pre > code, ul, ol, li, blockquote, h1, h2, h3, h4, h5, h6";
// Of each reply, the nodes that the next rendering of its open end replaces.
const openEnds = new WeakMap();

const inside = (block) => block.querySelector(":scope > tbody") ?? block;
const isBlank = (node) => node?.nodeType === Node.TEXT_NODE && node.data === "\n";

function add(reply, html, joins) {
  const blocks = parse(html);
  const [last, first] = [reply.lastElementChild, blocks.firstElementChild];
  const added = [];
  if (joins && first && last?.tagName === first.tagName) {
    const nodes = [...inside(first).childNodes];
    // Both halves have the line ends that a whole block has once.
    if (first.matches("p")) nodes.unshift(new Text(" "));
    else if (isBlank(nodes[0])) nodes.shift();
    if (isBlank(first.nextSibling)) first.nextSibling.remove();
    first.remove();
    if (!first.matches("table") || inside(first) !== first) added.push(...nodes);
    inside(last).append(...added);
  }
  added.push(...blocks.childNodes);
  reply.append(blocks);
  return added;
}

function addText(reply, text) {
  let last = reply;
  const lastOf = ({ lastChild }) => (isBlank(lastChild) ? lastChild.previousSibling : lastChild);
  while (lastOf(last)?.matches?.(HOLDS_TEXT)) last = lastOf(last);
  const node = new Text(text);
  last.append(node);
  return node;
}

export function grow(reply, { text, before, end, joins = "" }) {
  if (text !== undefined) return openEnds.get(reply)?.push(addText(reply, text));
  for (const node of openEnds.get(reply) ?? []) node.remove();
  if (before) add(reply, before, joins.includes("before"));
  openEnds.set(reply, add(reply, end, joins.includes("end")));
}

// Makes a node's contents equal to another's, and keeps those that already are.
function update(node, wanted) {
  const [have, want] = [[...node.childNodes], [...wanted.childNodes]];
  for (const [index, child] of want.entries()) {
    const old = have[index];
    if (!old) node.append(child);
    else if (old.isEqualNode(child)) continue;
    else if (old.hasChildNodes() && old.cloneNode().isEqualNode(child.cloneNode())) update(old, child);
    else old.replaceWith(child);
  }
  for (const extra of have.slice(want.length)) extra.remove();
}

export function finish(reply, wanted) {
  openEnds.delete(reply);
  reply.normalize();
  update(reply, wanted);
}
