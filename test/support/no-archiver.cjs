// CDKTF loads this package, but calls it only in a child process. Loading it is a quarter of the start of each test file.
module.exports = {};
