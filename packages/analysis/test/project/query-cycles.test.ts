import * as fc from "fast-check";
import { expect, test } from "vitest";
import { QueryCache } from "../../src/project/query-cache.ts";

/** For each vertex, the vertices that it has an edge to. */
type Graph = number[][];

const VERTEX_COUNT = 6;
const BIT_SET = { initial: 0, join: (previous: number, next: number) => previous | next };

/** A query for the vertices that a vertex reaches, as a bit set. Each cycle in the graph is a cycle of queries. */
function createReachability(initialGraph: Graph) {
  const cache = new QueryCache();
  const state = { graph: initialGraph, computeCount: 0 };
  const getReachable = (vertex: number): number => {
    const compute = () => {
      state.computeCount++;
      const edges = JSON.parse(cache.readInput(`edges ${vertex}`, () => JSON.stringify(state.graph[vertex])));
      return (edges as number[]).reduce((bits, next) => bits | getReachable(next), 1 << vertex);
    };
    return cache.memoizeQuery(state, vertex, compute, BIT_SET);
  };
  const setGraph = (graph: Graph) => {
    Object.assign(state, { graph, computeCount: 0 });
    cache.startRevision();
  };
  return { state, getReachable, setGraph };
}

function searchGraph(graph: Graph, start: number): number {
  const visited = new Set([start]);
  for (const vertex of visited) for (const next of graph[vertex]!) visited.add(next);
  return [...visited].reduce((bits, vertex) => bits | (1 << vertex), 0);
}

test.each([0, 1, 2])("mutual recursion reaches one fixed point when it is entered at %i", (entry) => {
  const { getReachable } = createReachability([[1], [2], [0, 3], []]);
  getReachable(entry);
  expect([0, 1, 2, 3].map(getReachable)).toEqual([0b1111, 0b1111, 0b1111, 0b1000]);
});

test("a cycle is not computed again after a change to an input that it did not read", () => {
  const { state, getReachable, setGraph } = createReachability([[1], [0], []]);
  [0, 2].forEach(getReachable);
  setGraph([[1], [0], [0]]);
  expect([getReachable(1), getReachable(0), state.computeCount]).toEqual([0b11, 0b11, 0]);
});

test("a cycle loses a value that only its members still supply", () => {
  const { getReachable, setGraph } = createReachability([[1], [0, 2], []]);
  expect(getReachable(0)).toBe(0b111);
  setGraph([[1], [0], []]);
  expect([getReachable(0), getReachable(1)]).toEqual([0b11, 0b11]);
});

test("queries agree with a graph search, in any order and after any edits", async () => {
  const vertex = fc.nat(VERTEX_COUNT - 1);
  const edges = fc.array(vertex, { maxLength: 3 });
  const graphs = fc.array(edges, { minLength: VERTEX_COUNT, maxLength: VERTEX_COUNT });
  const edits = fc.array(fc.record({ source: vertex, targets: edges, queries: fc.array(vertex) }), { minLength: 1 });
  await fc.assert(
    fc.property(graphs, edits, (initialGraph, revisions) => {
      const { state, getReachable, setGraph } = createReachability(initialGraph);
      for (const { source, targets, queries } of revisions) {
        setGraph(state.graph.with(source, targets));
        expect(queries.map(getReachable)).toEqual(queries.map((start) => searchGraph(state.graph, start)));
      }
    }),
    { seed: 1, numRuns: 500 },
  );
});
