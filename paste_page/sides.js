// Of two files or folders in one box, the old one is that whose name says so, or else the first.

const nameOf = (files) => [...files.keys()][0].split("/")[0];
const says = (words, files) => Number(new RegExp(`(^|[^a-z])(${words})($|[^a-z])`, "i").test(nameOf(files)));
const age = (files) => says("old|before|good|prev|previous", files) - says("new|after|bad", files);

// [old, new], or null if these inputs are not two plans.
function pairAmong(inputs) {
  const without = (names) => inputs.filter((files) => !names.test(nameOf(files)));
  // A .sql or .csv file is taken for a plan only where one is lacking.
  const likely = without(/\.(ddl|toml|sql|csv)$/i);
  const plans = likely.length < 2 ? without(/\.(ddl|toml)$|^(workload|tables|indexes)\.csv$/i) : likely;
  return plans.length === 2 ? plans.sort((a, b) => age(b) - age(a)) : null;
}
