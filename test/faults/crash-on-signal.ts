// Preloaded into rein's own entry file, as the product has no way to ask for a crash.
process.on("SIGUSR2", () => {
  const error = new TypeError("planted fault");
  if (process.env.CRASH === "rejection") void Promise.reject(error);
  else
    setTimeout(() => {
      throw error;
    });
});
