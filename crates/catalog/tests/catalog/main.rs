mod drivers;
mod programs;
mod robustness;
