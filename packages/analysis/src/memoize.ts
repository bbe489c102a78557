/** Memoizes a function of one object, such as a node or a file, for the lifetime of that object. */
export function memoize<Subject extends object, Result>(
  compute: (subject: Subject) => Result,
): (subject: Subject) => Result {
  const results = new WeakMap<Subject, Result>();
  return (subject) => {
    let result = results.get(subject);
    if (result === undefined) results.set(subject, (result = compute(subject)));
    return result;
  };
}
