// A DMN engine on feelin, which shares nothing with cegis: node dmn_engine.mjs FOLDER < JOBS.
// FOLDER has feelin in its node_modules. A job is a table, as dmn.py reads it, and some inputs.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const home = `${process.argv[2]}/node_modules/feelin`;
const { exports } = JSON.parse(readFileSync(`${home}/package.json`));
const entry = exports["."].import ?? exports["."];
const { evaluate, unaryTest } = await import(pathToFileURL(`${home}/${entry}`));

const memo = (compute) => {
  const known = new Map();
  return (...args) => {
    const key = JSON.stringify(args);
    if (!known.has(key)) known.set(key, compute(...args));
    return known.get(key);
  };
};
const value = memo((text) => (text && text !== "-" ? evaluate(text).value : null));
const passes = memo((test, input) => !test || unaryTest(test, { "?": value(input) }).value === true);

function result(table, inputs) {
  const allows = (tests) => tests.every((test, place) => passes(test, inputs[place]));
  if (!allows(table.allowed)) return "an input is not allowed";
  const hits = table.rules.filter(([tests]) => allows(tests)).map(([, outs]) => outs.map(value));
  if (!hits.length && table.defaults.some(Boolean)) return table.defaults.map(value);
  const ranks = (hit) =>
    table.priorities.map((list, i) => (list ? value(`[${list}]`).indexOf(hit[i]) : 0));
  const byRank = (a, b) => ranks(a).map((rank, i) => rank - ranks(b)[i]).find(Boolean) ?? 0;
  if (["PRIORITY", "OUTPUT ORDER"].includes(table.policy)) hits.sort(byRank);
  if (table.aggregation) {
    return evaluate(`${table.aggregation.toLowerCase()}(hits)`, { hits: hits.flat() }).value;
  }
  if (["COLLECT", "RULE ORDER", "OUTPUT ORDER"].includes(table.policy)) return hits;
  const distinct = new Set(hits.map((hit) => JSON.stringify(hit))).size;
  const count = { UNIQUE: hits.length, ANY: distinct }[table.policy] ?? 1;
  return count > 1 ? "rules overlap" : (hits[0] ?? table.defaults.map(() => null));
}

const jobs = JSON.parse(readFileSync(0));
console.log(JSON.stringify(jobs.map(([table, points]) => points.map((p) => result(table, p)))));
