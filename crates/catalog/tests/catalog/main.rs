mod drivers;
mod programs;
