import logo from "./logo.svg";

export function Logo({ className = "size-6" }: { className?: string }) {
  return <img src={logo} alt="Workyard" className={className} />;
}
