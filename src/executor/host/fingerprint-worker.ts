import { parentPort, workerData } from "node:worker_threads";
import { digestOfListed } from "./fingerprint.ts";

parentPort?.postMessage(digestOfListed(workerData.root, workerData.listFile));
